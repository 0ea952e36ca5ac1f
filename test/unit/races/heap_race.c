/* Threads allocate blocks, trade them, and free each other's. The quarantine is small, so slots and
 * slabs pass from thread to thread. */
#include "../heap/fixture.h"
#include "together.h"

enum {
  ROUNDS = 20000,
  PLACES = 64
};

static uintptr_t places[PLACES];

static void trade(size_t index) {
  static const size_t sizes[] = {16, 24, 100, 1000, 5000, 40000};
  for (size_t round = 0; round < ROUNDS; round++) {
    const size_t size = round % 500 == index ? 300 * KB : sizes[(round + index) % COUNT_OF(sizes)];
    size_t *const mine = heap_allocate(size, 0, FAMILY_MALLOC, 0, &(bool){false});
    REQUIRE(mine);
    *mine = size;
    const uintptr_t theirs = __atomic_exchange_n(&places[round * 7 % PLACES], (uintptr_t)mine, __ATOMIC_ACQ_REL);
    struct block block;
    if (!theirs) continue;
    REQUIRE(heap_find(theirs, &block) && *block.state == FAMILY_MALLOC && block.size == word_at(theirs));
    heap_free(&block, 0);
  }
  cache_retire();
}

TEST(no_block_has_two_owners) {
  /* Only the heap's own shadow fits beside ThreadSanitizer's. */
  pages_reserve_at((uintptr_t)shadow_of(0), (HEAP_BEGIN + HEAP_BYTES) / GRANULE, "shadow memory");
  shadow_is_mapped = true;
  start_heap("", MB);
  run_together(trade);
  run_together(trade);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_block_has_two_owners)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
