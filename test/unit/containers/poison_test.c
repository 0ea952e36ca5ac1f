/* The one store that fits the poison of a tiny block gives the same shadow as the general loop. */
#include "containers/poison.h"
#include "unit.h"

static _Alignas(64) char slot[2 * MAX_TINY_SIZE];
#define BLOCK ((uintptr_t)slot)

static void do_nothing(void) {}

static void prepare(size_t size, size_t used) {
  shadow_fill(BLOCK, sizeof slot, VPTRSAN_SHADOW_HEAP_REDZONE);
  shadow_allow(BLOCK, size);
  poison_fit_end(BLOCK, BLOCK + used, BLOCK + size);
}

static uint64_t codes(void) { return *(const loose_u64 *)shadow_of(BLOCK); }

TEST(agrees_with_the_loop) {
  for (size_t size = 1; size <= MAX_TINY_SIZE; size++)
    for (size_t before = 0; before <= size; before++)
      for (size_t after = 0; after <= size; after++) {
        prepare(size, after);
        const uint64_t expected = codes();
        prepare(size, before);
        assert_true(poison_fit_tiny(BLOCK, size, after));
        assert_int_equal(codes(), expected);
      }
}

TEST(leaves_flags_and_other_poison_alone) {
  const uint8_t others[] = {VPTRSAN_SHADOW_VPTR, VPTRSAN_SHADOW_MARKED, VPTRSAN_SHADOW_GENERATION,
                            VPTRSAN_SHADOW_HEAP_FREED, VPTRSAN_SHADOW_USER_POISON, VPTRSAN_SHADOW_CONTAINER};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    for (size_t at = 0; at < MAX_TINY_SIZE; at += GRANULE) {
      prepare(MAX_TINY_SIZE, 24);
      *shadow_of(BLOCK + at) = others[i];
      const uint64_t expected = codes();
      assert_false(poison_fit_tiny(BLOCK, MAX_TINY_SIZE, 8));
      assert_int_equal(codes(), expected);
    }
}

int main(void) {
  shadow_map();
  cache_start(do_nothing);
  const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_loop),
                                     cmocka_unit_test(leaves_flags_and_other_poison_alone)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
