/* stats/tallies.c: counts the live blocks by stack, and the live objects by class. */
#include "stats/tallies.h"
#include "base/sort.h"
#include "heap/heap.h"
#include "leak/roots.h"

static void count_in(struct tallies *t, uintptr_t key, uintptr_t sample, size_t bytes) {
  size_t at = key % TALLY_SLOTS;
  while (t->index[at] && t->records[t->index[at] - 1].key != key)
    at = (at + 1) % TALLY_SLOTS;
  if (!t->index[at]) {
    t->records[t->used] = (struct tally){.key = key, .sample = sample};
    t->index[at] = (uint32_t)++t->used;
  }
  t->records[t->index[at] - 1].count++;
  t->records[t->index[at] - 1].bytes += bytes;
  t->bytes += bytes;
}

static bool has_more_bytes(const void *a, const void *b) {
  return ((const struct tally *)a)->bytes > ((const struct tally *)b)->bytes;
}

static struct tallies *sorted(struct tallies *t) {
  sort(t->records, t->used, sizeof t->records[0], has_more_bytes);
  return t;
}

static void count_block(const struct block *block, void *context) {
  count_in(context, block->allocated, 0, block->size);
}

struct tallies *tallies_by_stack(void) {
  struct tallies *t = pages_reserve(sizeof *t, "statistics");
  heap_for_each_live(count_block, t);
  return sorted(t);
}

/* Counts each polymorphic object once, by its primary vptr. Outside the heap, a record may have
 * outlasted its object, so with `checks_memory` the vptr must still be there. */
static void count_objects(struct tallies *t, uintptr_t begin, uintptr_t end, bool checks_memory) {
  for (uintptr_t at = begin; (at = registry_next_live(at, end)); at += GRANULE) {
    const struct vtable_record *vtable = record_vtable(registry_get(at));
    if (!vtable->offset &&
        (!checks_memory || (at + sizeof at <= end && word_at(at) == vtable_vptr(vtable))))
      count_in(t, vtable_vptr(vtable) / GRANULE, at,
               vtable_class(vtable) ? vtable_class(vtable)->data_size : 0);
  }
}

static void count_objects_in_block(const struct block *block, void *context) {
  count_objects(context, block->begin, block->begin + block->size, false);
}

static struct tallies *outside_heap;
static void count_objects_in_root(uintptr_t begin, uintptr_t end) {
  count_objects(outside_heap, begin, end, true);
}

struct tallies *tallies_by_class(bool everywhere) {
  struct tallies *t = pages_reserve(sizeof *t, "statistics");
  heap_for_each_live(count_objects_in_block, t);
  if (everywhere) {
    outside_heap = t;
    resident_start();
    roots_for_each(count_objects_in_root, 0);
    resident_finish();
  }
  return sorted(t);
}

void tallies_free(struct tallies *t) { pages_unreserve(t, sizeof *t); }
