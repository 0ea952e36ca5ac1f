/* Property tests of the shadow against one flag for each byte. */
#include "random.h"
#include "shadow/shadow.h"
#include "unit.h"

#define ARENA ((uintptr_t)0x200000000000) /* Only its shadow is touched. */
enum {
  ARENA_BYTES = 4096,
  GRANULES = ARENA_BYTES / VPTRSAN_GRANULE
};

static bool is_bad[ARENA_BYTES], has_vptr[GRANULES];

static void mark(size_t begin, size_t end, bool value) { memset(is_bad + begin, value, end - begin); }

static int clear(void **state) {
  (void)state;
  shadow_fill(ARENA, ARENA_BYTES, 0);
  mark(0, ARENA_BYTES, false);
  memset(has_vptr, 0, sizeof has_vptr);
  return 0;
}

static void assert_range_agrees(size_t begin, size_t size) {
  const bool *bad = memchr(is_bad + begin, true, size);
  assert_int_equal(shadow_first_bad(ARENA + begin, size), bad ? ARENA + (bad - is_bad) : 0);
  if (!size)
    return;
  const size_t first = begin / GRANULE, last = (begin + size - 1) / GRANULE;
  assert_int_equal(shadow_is_clean(ARENA + begin, size, SHADOW_FOR_READ), !bad);
  assert_int_equal(shadow_is_clean(ARENA + begin, size, SHADOW_FOR_WRITE),
                   !bad && !memchr(has_vptr + first, true, last - first + 1));
}

static void assert_ranges_agree(void) {
  for (size_t i = 0; i < 20; i++) {
    const size_t size = random_size(12);
    assert_range_agrees(random_below(ARENA_BYTES - size), size);
  }
}

TEST(scans_agree_with_fills) {
  for (size_t step = 0; step < 20000; step++) {
    const size_t kind = random_below(4), size = random_size(kind ? 12 : 6);
    const size_t begin = round_down(random_below(ARENA_BYTES - size), GRANULE);
    const size_t end = round_up(begin + size, GRANULE);
    memset(has_vptr + begin / GRANULE, false, (end - begin) / GRANULE);
    mark(begin, end, true);
    if (kind) {
      shadow_allow(ARENA + begin, size);
      mark(begin, begin + size, false);
    } else {
      shadow_fill(ARENA + begin, size, VPTRSAN_SHADOW_HEAP_REDZONE);
    }
    const size_t granule = random_below(GRANULES);
    if (!*shadow_of(ARENA + granule * GRANULE)) {
      *shadow_of(ARENA + granule * GRANULE) = step % 2 ? VPTRSAN_SHADOW_VPTR : VPTRSAN_SHADOW_FLAGS;
      has_vptr[granule] = true;
    }
    assert_ranges_agree();
  }
}

TEST(scans_find_the_first_byte_and_stop_at_the_end) {
  uint8_t *shadow = shadow_of(ARENA);
  for (size_t at = 0; at < 200; at++) {
    shadow[at] = shadow[at + 9] = VPTRSAN_SHADOW_VPTR;
    for (size_t count = 0; count < 220; count++) {
      assert_ptr_equal(shadow_scan(shadow, count, SHADOW_FOR_WRITE), at < count ? shadow + at : NULL);
      assert_null(shadow_scan(shadow, count, SHADOW_FOR_READ));
    }
    shadow[at] = shadow[at + 9] = 0;
  }
}

/* A granule can hide only its end. */
TEST(programs_poison_errs_towards_allowing) {
  for (size_t step = 0; step < 20000; step++) {
    const size_t size = random_size(step % 2 ? 6 : 9), begin = random_below(ARENA_BYTES - size);
    const size_t end = begin + size;
    if (step % 2) {
      shadow_poison(ARENA + begin, size, VPTRSAN_SHADOW_USER_POISON);
      const bool reaches_poison = end % GRANULE == 0 || is_bad[end];
      mark(begin, reaches_poison ? end : max_size(begin, round_down(end, GRANULE)), true);
    } else {
      shadow_unpoison(ARENA + begin, size);
      mark(size ? round_down(begin, GRANULE) : begin, end, false);
    }
    assert_ranges_agree();
  }
}

TEST(programs_poison_leaves_the_runtimes_alone) {
  shadow_fill(ARENA + 64, 64, VPTRSAN_SHADOW_HEAP_FREED);
  mark(64, 128, true);
  shadow_poison(ARENA, 256, VPTRSAN_SHADOW_POOL_RELEASED);
  assert_int_equal(*shadow_of(ARENA + 64), VPTRSAN_SHADOW_HEAP_FREED);
  shadow_unpoison(ARENA, 256);
  for (size_t at = 0; at < 256; at++)
    assert_range_agrees(at, 1);
}

TEST(clears_a_long_range_exactly) {
  for (size_t step = 0; step < 50; step++) {
    const uintptr_t begin = ARENA + GRANULE * (1 + random_below(10000));
    const size_t size = MB + random_below(MB);
    shadow_fill(ARENA, 4 * MB, VPTRSAN_SHADOW_HEAP_FREED);
    shadow_allow(begin, size);
    assert_int_equal(shadow_first_bad(begin - 1, 2), begin - 1);
    assert_int_equal(shadow_first_bad(begin, 2 * MB), begin + size);
  }
}

TEST(sees_one_bad_granule_anywhere_in_a_range) {
  for (size_t count = 1; count < 3400; count += count < 200 ? 1 : 97) {
    const size_t size = count * GRANULE;
    shadow_fill(ARENA, size + 2 * GRANULE, VPTRSAN_SHADOW_HEAP_REDZONE);
    shadow_allow(ARENA + GRANULE, size);
    assert_true(shadow_is_clean(ARENA + GRANULE, size, SHADOW_FOR_WRITE));
    for (size_t at = 1; at <= count; at++) {
      *shadow_of(ARENA + at * GRANULE) = VPTRSAN_SHADOW_USER_POISON;
      assert_false(shadow_is_clean(ARENA + GRANULE, size, SHADOW_FOR_READ));
      *shadow_of(ARENA + at * GRANULE) = 0;
    }
  }
}

TEST(takes_wild_ranges) {
  shadow_fill(ARENA + 1024, GRANULE, VPTRSAN_SHADOW_HEAP_REDZONE);
  assert_int_equal(shadow_first_bad(ARENA, SIZE_MAX), ARENA + 1024);
  assert_false(shadow_is_clean(ARENA, SIZE_MAX / 2, SHADOW_FOR_READ));
  assert_int_equal(shadow_first_bad(ADDRESS_LIMIT - 3, 100), 0);
  assert_int_equal(shadow_first_bad(UINTPTR_MAX, 1), 0);
  assert_true(shadow_is_clean(ADDRESS_LIMIT - 1, 1, SHADOW_FOR_WRITE));
}

int main(void) {
  shadow_map();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(scans_agree_with_fills, clear),
      cmocka_unit_test_setup(scans_find_the_first_byte_and_stop_at_the_end, clear),
      cmocka_unit_test_setup(programs_poison_errs_towards_allowing, clear),
      cmocka_unit_test_setup(programs_poison_leaves_the_runtimes_alone, clear),
      cmocka_unit_test_setup(clears_a_long_range_exactly, clear),
      cmocka_unit_test_setup(sees_one_bad_granule_anywhere_in_a_range, clear),
      cmocka_unit_test_setup(takes_wild_ranges, clear),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
