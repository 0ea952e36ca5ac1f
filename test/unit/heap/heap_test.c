/* Property tests of the allocator against a list of live blocks. The argument holds options. */
#include "fixture.h"
#include "heap/large.h"
#include "os/memory_map.h"

enum {
  PLACES = 400,
  MIN_REDZONE = 16,
  SAMPLED = 512
};
#define BUDGET MB

static struct model {
  uintptr_t begin; /* It is 0 if this entry holds no block. */
  size_t size;
  block_state state;
  uint8_t filling;
} live[PLACES];

/* The tests touch every byte of a small block. In a large block, they touch both ends and one byte
 * of each page. */
static size_t next_sample(size_t offset, size_t size) {
  return offset < SAMPLED || offset + SAMPLED >= size
             ? offset + 1
             : min_size(offset + PAGE_BYTES, size - SAMPLED);
}

static void fill(uintptr_t begin, size_t size, uint8_t filling) {
  for (size_t at = 0; at < size; at = next_sample(at, size))
    ((uint8_t *)begin)[at] = filling;
}

static void assert_filled(uintptr_t begin, size_t size, uint8_t filling) {
  for (size_t at = 0; at < size; at = next_sample(at, size))
    if (((const uint8_t *)begin)[at] != filling)
      fail_msg("byte %zu of %zu at 0x%zx is not %d", at, size, begin, filling);
}

static void assert_live(const struct model *model) {
  const uintptr_t begin = model->begin, end = begin + model->size;
  assert_true(heap_owns(begin));
  assert_int_equal(shadow_first_bad(begin, model->size), 0);
  assert_true(is_stopped(begin - 1) && is_stopped(begin - MIN_REDZONE));
  assert_true(is_stopped(end) && is_stopped(end + MIN_REDZONE - 1));
  assert_filled(begin, model->size, model->filling);

  const struct block block = block_at(begin + random_below(max_size(model->size, 1)));
  assert_int_equal(block.begin, begin);
  assert_int_equal(block.size, model->size);
  assert_int_equal(*block.state, model->state);
  assert_int_equal(depot_get(block.allocated)->event, EVENT_ALLOCATE);
  assert_int_equal(block.freed, 0);

  struct block nearest;
  assert_true(heap_find_nearest(end, &nearest));
  assert_int_equal(nearest.begin, begin);
}

static void add(struct model *model, size_t size, size_t alignment) {
  const block_state state = block_state_for(FAMILY_MALLOC + random_below(3), alignment);
  const uintptr_t begin = allocate(size, alignment, state);
  assert_int_equal(begin % max_size(alignment, MIN_ALIGNMENT), 0);
  for (const struct model *other = live; other < live + PLACES; other++)
    if (other->begin && begin < other->begin + other->size + MIN_REDZONE &&
        other->begin < begin + size + MIN_REDZONE)
      fail_msg("%zu bytes at 0x%zx meet the block at 0x%zx", size, begin, other->begin);
  *model = (struct model){begin, size, state, 1 + random_below(UINT8_MAX)};
  fill(begin, size, model->filling);
  assert_live(model);
}

static void drop(struct model *model) {
  assert_live(model);
  release(model->begin);
  const uintptr_t inside = model->begin + random_below(max_size(model->size, 1));
  assert_true(is_stopped(model->begin) && is_stopped(inside));
  const struct block block = block_at(inside);
  assert_int_equal(block.begin, model->begin);
  assert_int_equal(block.size, model->size);
  assert_int_equal(*block.state, 0);
  assert_int_equal(depot_get(block.allocated)->event, EVENT_ALLOCATE);
  assert_int_equal(depot_get(block.freed)->event, EVENT_FREE);
  model->begin = 0;
}

static void count_block(const struct block *block, void *count) {
  const struct model *model = live;
  while (model < live + PLACES && model->begin != block->begin)
    model++;
  assert_true(model < live + PLACES);
  assert_int_equal(block->size, model->size);
  ++*(size_t *)count;
}

static void assert_walk_finds_the_live(void) {
  size_t found = 0, expected = 0;
  heap_for_each_live(count_block, &found);
  for (size_t i = 0; i < PLACES; i++)
    expected += live[i].begin != 0;
  assert_int_equal(found, expected);
}

static void drop_all(void) {
  assert_walk_finds_the_live();
  for (struct model *model = live; model < live + PLACES; model++)
    if (model->begin)
      drop(model);
  assert_walk_finds_the_live();
}

static void churn(size_t steps, size_t places, unsigned size_bits, unsigned alignment_bits) {
  for (size_t step = 0; step < steps; step++) {
    struct model *model = &live[random_below(places)];
    if (model->begin)
      drop(model);
    add(model, random_size(size_bits),
        alignment_bits ? (size_t)1 << random_below(alignment_bits + 1) : 0);
  }
  drop_all();
}

TEST(keeps_small_blocks_apart) { churn(options.guard ? 5000 : 50000, PLACES, 13, 0); }
TEST(keeps_blocks_of_any_size_apart) { churn(1000, 50, 22, 0); }
TEST(aligns_blocks) { churn(1000, 100, 18, 22); }

TEST(guards_both_sides_of_each_size_class) {
  for (size_t size_class = 1; size_class < SIZE_CLASSES; size_class++) {
    for (size_t i = 0; i < 4; i++)
      add(&live[i], size_class_capacity(size_class) + i % 2, 0);
    drop_all();
  }
}

TEST(guards_blocks_near_each_power_of_two) {
  static const ptrdiff_t distances[] = {-8193, -8192, -4096, -1, 0, 1};
  for (size_t size = 16 * KB; size <= 4 * MB; size *= 2) {
    for (size_t i = 0; i < COUNT_OF(distances); i++)
      add(&live[i], size + distances[i], 0);
    drop_all();
  }
}

TEST(guards_huge_blocks) {
  for (size_t i = 0; i < 3; i++) {
    const size_t size = 40 * MB + random_below(MB);
    const uintptr_t begin = allocate(size, 0, FAMILY_MALLOC);
    assert_int_equal(shadow_first_bad(begin, size), 0);
    assert_true(is_stopped(begin - 1) && is_stopped(begin + size));
    ((char *)begin)[0] = ((char *)begin)[size - 1] = 1;
    release(begin);
    assert_true(is_stopped(begin) && is_stopped(begin + size / 2) && is_stopped(begin + size - 1));
  }
}

TEST(calls_a_block_zeroed_only_if_it_is) {
  size_t zeroed = 0;
  for (size_t step = 0; step < 300; step++) {
    const size_t size = step % 4 ? 256 * KB + random_size(20) : random_size(18);
    bool is_zeroed = random_below(2);
    uint8_t *block = heap_allocate(size, 0, FAMILY_MALLOC, 0, &is_zeroed);
    if (is_zeroed) {
      assert_filled((uintptr_t)block, size, 0);
      zeroed++;
    }
    memset(block, 0xff, size);
    release((uintptr_t)block);
    /* Unchecked code may write to a freed block. */
    if (size && pages_are_readable((uintptr_t)block))
      block[0] = 0xff;
  }
  assert_true(zeroed > 50);
}

TEST(moves_large_blocks_by_their_pages) {
  size_t moved = 0;
  for (size_t step = 0; step < 15; step++) {
    struct model *from = &live[0], *to = &live[1];
    add(from, 4 * MB + random_size(21), 0);
    add(to, 4 * MB + random_size(21), 0);
    const size_t kept = min_size(from->size, to->size);
    fill(from->begin, kept, from->filling);
    if (large_move(to->begin, from->begin, kept)) {
      assert_filled(to->begin, kept, from->filling);
      fill(to->begin, to->size, to->filling);
      fill(from->begin, from->size, from->filling);
      moved++;
    }
    drop_all();
  }
  assert_true(moved || options.guard);
}

static bool count_mapping(const struct mapping *mapping, void *count) {
  *(size_t *)count += is_within(mapping->begin, LARGE_ZONE, GUARDED_ZONE - LARGE_ZONE);
  return true;
}

static size_t large_mappings(void) {
  size_t count = 0;
  assert_null(memory_map_for_each(count_mapping, &count));
  return count;
}

/* The kernel limits how many mappings a process may have. */
TEST(moving_pages_leaves_few_mappings) {
  const size_t before = large_mappings();
  uintptr_t growing = allocate(5 * MB, 0, FAMILY_MALLOC);
  for (size_t growth = 0; growth < 200 * PAGE_BYTES; growth += PAGE_BYTES) {
    const uintptr_t passing = allocate(MB + growth, 0, FAMILY_MALLOC);
    const uintptr_t grown = allocate(5 * MB + growth + PAGE_BYTES, 0, FAMILY_MALLOC);
    *(char *)(passing + MB + growth - 1) = *(char *)(growing + 5 * MB + growth - 1) = 1;
    assert_true(large_move(grown, growing, 5 * MB + growth) || options.guard);
    release(passing);
    release(growing);
    growing = grown;
  }
  assert_in_range(large_mappings(), 0, before + 50);
  release(growing);
}

TEST(frees_fast_only_what_is_in_order) {
  add(&live[0], 40, 0);
  const struct model model = live[0];
  assert_false(heap_free_fast(model.begin + 16, model.state, SIZE_MAX, THIS_FRAME()));
  assert_false(heap_free_fast(model.begin, FAMILY_POOL, SIZE_MAX, THIS_FRAME()));
  assert_false(heap_free_fast(model.begin, model.state, 41, THIS_FRAME()));
  assert_false(heap_free_fast((uintptr_t)&model, model.state, SIZE_MAX, THIS_FRAME()));
  drop_all();
  assert_false(heap_free_fast(model.begin, model.state, SIZE_MAX, THIS_FRAME()));
}

static const size_t sizes_of_each_kind[] = {40, 100 * KB, MB};

TEST(grants_one_claim_on_a_block) {
  for (size_t i = 0; i < COUNT_OF(sizes_of_each_kind); i++) {
    const struct block block = block_at(allocate(sizes_of_each_kind[i], 0, FAMILY_MALLOC));
    assert_true(heap_claim(&block, 1));
    assert_false(heap_free_fast(block.begin, FAMILY_MALLOC, SIZE_MAX, THIS_FRAME()));
    assert_false(heap_free(&block, 2));
    heap_free_claimed(&block, 1);
    assert_false(heap_claim(&block, 2));
    assert_int_equal(block_at(block.begin).freed, 1);
    assert_int_equal(block_at(block.begin).size, block.size);
  }
}

/* This test runs first, while no slot has been used. */
TEST(knows_a_reused_slot) {
  for (size_t i = 0; i < COUNT_OF(sizes_of_each_kind); i++) {
    const uintptr_t first = allocate(sizes_of_each_kind[i], 0, FAMILY_MALLOC);
    release(first);
    assert_false(block_at(first).was_reused);
    uintptr_t next = 0;
    for (size_t tries = 0; tries < 1000000 && next != first; tries++)
      release(next = allocate(sizes_of_each_kind[i], 0, FAMILY_MALLOC));
    assert_int_equal(next, first);
    assert_true(block_at(first).was_reused);
  }
}

TEST(refuses_impossible_requests) {
  static const size_t sizes[] = {SIZE_MAX, SIZE_MAX - PAGE_BYTES, SIZE_MAX / 2 + 1, HEAP_BYTES};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    assert_null(heap_allocate_fast(sizes[i], FAMILY_MALLOC, THIS_FRAME()));
    assert_null(heap_allocate(sizes[i], 0, FAMILY_MALLOC, 0, &(bool){false}));
  }
  assert_null(heap_allocate(1, SIZE_MAX / 2 + 1, FAMILY_MALLOC, 0, &(bool){false}));
}

TEST(finds_no_block_at_a_wild_address) {
  struct block block;
  assert_false(heap_find(0, &block) || heap_find((uintptr_t)&block, &block));
  assert_false(heap_find(HEAP_BEGIN - 1, &block) || heap_find(HEAP_BEGIN + HEAP_BYTES, &block));
  for (size_t step = 0; step < 2000; step++)
    if (heap_find_nearest(HEAP_BEGIN + random_below(HEAP_BYTES), &block))
      assert_int_equal(*block.state, 0);
}

int main(int argc, char **argv) {
  start_heap(argc > 1 ? argv[1] : "", BUDGET);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(knows_a_reused_slot),
      cmocka_unit_test(grants_one_claim_on_a_block),
      cmocka_unit_test(keeps_small_blocks_apart),
      cmocka_unit_test(keeps_blocks_of_any_size_apart),
      cmocka_unit_test(aligns_blocks),
      cmocka_unit_test(guards_both_sides_of_each_size_class),
      cmocka_unit_test(guards_blocks_near_each_power_of_two),
      cmocka_unit_test(guards_huge_blocks),
      cmocka_unit_test(calls_a_block_zeroed_only_if_it_is),
      cmocka_unit_test(moves_large_blocks_by_their_pages),
      cmocka_unit_test(moving_pages_leaves_few_mappings),
      cmocka_unit_test(frees_fast_only_what_is_in_order),
      cmocka_unit_test(refuses_impossible_requests),
      cmocka_unit_test(finds_no_block_at_a_wild_address),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
