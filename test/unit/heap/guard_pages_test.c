/* Property tests of page guards. heap_test.c has those that hold for every kind of block. */
#include "fixture.h"
#include "heap/guard_pages.h"

static uintptr_t allocate_guarded(size_t size) {
  const uintptr_t begin = allocate(size, 0, FAMILY_MALLOC);
  assert_true(begin >= GUARDED_ZONE);
  return begin;
}

TEST(puts_a_guard_page_against_the_chosen_side) {
  for (size_t step = 0; step < 1000; step++) {
    options.guard_side = step % 2 ? GUARD_LEFT : GUARD_RIGHT;
    const size_t size = 1 + random_size(16);
    const uintptr_t begin = allocate_guarded(size);
    assert_false(pages_are_readable(step % 2 ? begin - GRANULE
                                             : round_up(begin + size, MIN_ALIGNMENT)));
    memset((void *)begin, 1, size);
    release(begin);
    assert_false(pages_are_readable(begin));
    assert_false(pages_are_readable(round_down(begin + size - 1, GRANULE)));
  }
}

TEST(finds_damage_short_of_the_guard) {
  for (size_t step = 0; step < 1000; step++) {
    const size_t slack = 1 + random_below(MIN_ALIGNMENT - 1);
    const size_t size = (1 + random_below(100)) * MIN_ALIGNMENT - slack;
    const struct block block = block_at(allocate_guarded(size));
    memset((void *)block.begin, 1, size);
    assert_int_equal(guard_pages_find_damage(&block), 0);
    const uintptr_t victim = step % 2 ? block.begin + size + random_below(slack)
                                      : block.begin - 1 - random_below(MIN_ALIGNMENT);
    *(uint8_t *)victim ^= 1;
    assert_int_equal(guard_pages_find_damage(&block), victim);
    release(block.begin);
  }
}

TEST(guards_only_the_chosen_sizes) {
  options.guard_min_size = 100;
  options.guard_max_size = 200;
  for (size_t size = 90; size < 210; size++) {
    const uintptr_t begin = allocate(size, 0, FAMILY_MALLOC);
    assert_int_equal(begin >= GUARDED_ZONE, size >= 100 && size <= 200);
    release(begin);
  }
}

TEST(guards_again_once_the_budget_has_room) {
  options.guard_budget_mb = 1;
  const uintptr_t first = allocate_guarded(600 * KB), second = allocate(600 * KB, 0, FAMILY_MALLOC);
  assert_true(second < GUARDED_ZONE && is_stopped(second + 600 * KB));
  release(first);
  release(allocate_guarded(600 * KB));
}

TEST(reuses_addresses_late_and_zeroed) {
  enum {
    SIZE = 100000
  };
  const uintptr_t first = allocate_guarded(SIZE);
  memset((void *)first, 1, SIZE);
  size_t frees = 0;
  uintptr_t begin = first;
  do {
    release(begin);
    begin = allocate_guarded(SIZE);
  } while (++frees < 100000 && begin != first);
  assert_in_range(frees * SIZE, 32 * MB, GB);
  assert_null(shadow_scan((const uint8_t *)begin, SIZE, 0xff));
  assert_int_equal(shadow_first_bad(begin, SIZE), 0);
}

static int reset_options(void **state) {
  (void)state;
  options_set_defaults(&options);
  options.guard = true;
  return 0;
}

int main(void) {
  start_heap("guard=1", MB);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(puts_a_guard_page_against_the_chosen_side, reset_options),
      cmocka_unit_test_setup(finds_damage_short_of_the_guard, reset_options),
      cmocka_unit_test_setup(guards_only_the_chosen_sizes, reset_options),
      cmocka_unit_test_setup(guards_again_once_the_budget_has_room, reset_options),
      cmocka_unit_test_setup(reuses_addresses_late_and_zeroed, reset_options),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
