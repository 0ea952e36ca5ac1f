/* Property tests of how long freed blocks wait, and of how much memory their waiting takes. */
#include "fixture.h"
#include "heap/quarantine.h"

#define BUDGET (8 * MB)
enum {
  PLACES = 64,
  TABLE_BITS = 20
};

/* For each address, the total of bytes that had been freed when that address was last freed. */
static struct last_free {
  uintptr_t address;
  size_t clock;
} table[1 << TABLE_BITS];

static struct last_free *last_free_of(uintptr_t address) {
  size_t at = address * HASH_MULTIPLIER >> (64 - TABLE_BITS);
  while (table[at].address && table[at].address != address)
    at = (at + 1) % COUNT_OF(table);
  table[at].address = address;
  return &table[at];
}

/* Frees and replaces `total` bytes. Returns the fewest bytes that were freed between any block's
 * free and its reuse, or SIZE_MAX if none was reused. */
static size_t shortest_wait(size_t size, size_t total) {
  uintptr_t live[PLACES] = {0};
  size_t shortest = SIZE_MAX;
  memset(table, 0, sizeof table);
  for (size_t clock = size; clock < total; clock += size) {
    uintptr_t *place = &live[random_below(PLACES)];
    if (*place) {
      release(*place);
      last_free_of(*place)->clock = clock;
    }
    *place = allocate(size, 0, FAMILY_MALLOC);
    const size_t freed_at = last_free_of(*place)->clock;
    if (freed_at)
      shortest = min_size(shortest, clock - freed_at);
  }
  for (size_t i = 0; i < PLACES; i++)
    if (live[i])
      release(live[i]);
  return shortest;
}

static int purge(void **state) {
  (void)state;
  quarantine_purge();
  return 0;
}

/* A slot waits in the old queue at least, which is half of the quarantine. */
TEST(delays_reuse_by_its_budget) {
  static const size_t sizes[] = {48, 200, 1000, 5000, 20000};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    quarantine_purge();
    assert_in_range(shortest_wait(sizes[i], 4 * BUDGET), BUDGET / 4, 2 * BUDGET);
    assert_in_range(quarantine_bytes(), BUDGET / 2, 2 * BUDGET);
  }
}

TEST(follows_a_larger_budget) {
  heap_set_quarantine(8 * BUDGET);
  assert_in_range(shortest_wait(2000, 32 * BUDGET), 2 * BUDGET, 16 * BUDGET);
  heap_set_quarantine(BUDGET);
}

TEST(delays_reuse_of_large_blocks) {
  for (size_t size = 300 * KB; size < 4 * MB; size *= 3)
    assert_in_range(shortest_wait(size, 40 * BUDGET), BUDGET / 2, 8 * BUDGET);
}

TEST(churn_in_one_size_does_not_flush_another) {
  enum {
    SIZE = 100,
    BLOCKS = 2000
  };
  static uintptr_t freed[BLOCKS];
  for (size_t i = 0; i < BLOCKS; i++)
    freed[i] = allocate(SIZE, 0, FAMILY_MALLOC);
  for (size_t i = 0; i < BLOCKS; i++)
    release(freed[i]);
  shortest_wait(3000, 20 * BUDGET);
  shortest_wait(MB, 20 * BUDGET);
  for (size_t i = 0; i < BLOCKS; i++)
    allocate(SIZE, 0, FAMILY_MALLOC);
  for (size_t i = 0; i < BLOCKS; i++) {
    const struct block block = block_at(freed[i]);
    assert_true(!*block.state && block.freed && block.size == SIZE && is_stopped(freed[i]));
  }
}

TEST(stays_bounded_as_sizes_change) {
  size_t early = 0;
  for (size_t phase = 0; phase < 120; phase++) {
    const size_t size = 256 + random_size(16);
    for (size_t done = 0; done < BUDGET; done += size)
      release(allocate(size, 0, FAMILY_MALLOC));
    early = phase < 40 ? max_size(early, slab_footprint()) : early;
    assert_in_range(quarantine_bytes(), 0, 8 * BUDGET);
    assert_in_range(slab_footprint(), 0, 2 * early);
  }
}

/* This test runs first, because what the other tests leave in each class would use up the
 * budget. */
TEST(keeps_its_budget_when_the_fullest_class_is_pinned) {
  enum {
    PINNED_SIZE = 1000,
    PINS = 256,
    BLOCKS_PER_PIN = 32
  };
  uintptr_t pins[PINS];
  for (size_t i = 0; i < PINS; i++) {
    pins[i] = allocate(PINNED_SIZE, 0, FAMILY_MALLOC);
    for (size_t block = 0; block < BLOCKS_PER_PIN; block++)
      release(allocate(PINNED_SIZE, 0, FAMILY_MALLOC));
  }
  const size_t pinned = quarantine_bytes();
  for (size_t size = 48; size < 7000; size += size / 3)
    if (size_class_for(size) != size_class_for(PINNED_SIZE))
      shortest_wait(size, BUDGET / 2);
  assert_in_range(quarantine_bytes(), BUDGET, pinned + BUDGET + BUDGET / 4);
  for (size_t i = 0; i < PINS; i++)
    release(pins[i]);
}

TEST(gives_up_a_wave_of_frees) {
  enum {
    SIZE = 4000,
    BLOCKS = 50000
  };
  static uintptr_t blocks[BLOCKS];
  const size_t before = slab_footprint();
  for (size_t i = 0; i < BLOCKS; i++)
    blocks[i] = allocate(SIZE, 0, FAMILY_MALLOC);
  const size_t wave = slab_footprint() - before;
  for (size_t i = 0; i < BLOCKS; i++)
    release(blocks[i]);
  assert_in_range(slab_footprint(), 0, before + wave / 3);
  quarantine_purge();
  assert_in_range(slab_footprint(), 0, before + MB);
  for (size_t i = 0; i < BLOCKS; i++)
    assert_true(is_stopped(blocks[i]));
}

int main(void) {
  start_heap("", BUDGET);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(keeps_its_budget_when_the_fullest_class_is_pinned, purge),
      cmocka_unit_test_setup(delays_reuse_by_its_budget, purge),
      cmocka_unit_test_setup(follows_a_larger_budget, purge),
      cmocka_unit_test_setup(delays_reuse_of_large_blocks, purge),
      cmocka_unit_test_setup(churn_in_one_size_does_not_flush_another, purge),
      cmocka_unit_test_setup(stays_bounded_as_sizes_change, purge),
      cmocka_unit_test_setup(gives_up_a_wave_of_frees, purge),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
