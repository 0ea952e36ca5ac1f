/* objects/pool_quarantine.c: the queue of released slots that a pool holds back. */
#include "objects/pool_quarantine.h"
#include "base/bits.h"
#include "objects/pools.h"
#include "os/output.h"
#include "os/pages.h"

#define MAX_DELAY ((size_t)1 << 24)

/* A circular queue of slots. It may hold the only pointers to some heap blocks, so it lives in
 * memory that the leak check scans. */
struct held {
  size_t capacity, oldest, count;
  struct held_slot {
    uintptr_t begin;
    size_t size;
  } slots[];
};

static size_t held_bytes(size_t capacity) {
  return sizeof(struct held) + capacity * sizeof(struct held_slot);
}

static struct held_slot take_oldest(struct held *held) {
  const struct held_slot slot = held->slots[held->oldest];
  held->slots[held->oldest].begin = 0;
  held->oldest = (held->oldest + 1) % held->capacity;
  held->count--;
  return slot;
}

static void hold(struct held *held, struct held_slot slot) {
  ASSERT(held->count < held->capacity);
  held->slots[(held->oldest + held->count++) % held->capacity] = slot;
}

static void discard_if_empty(struct vptrsan_pool *pool) {
  struct held *held = pool->held;
  if (!held->count) {
    pool->held = NULL;
    pages_unmap(held, held_bytes(held->capacity));
  }
}

void pool_quarantine_drop(struct vptrsan_pool *pool, uintptr_t begin, size_t size) {
  struct held *held = pool ? pool->held : NULL;
  if (!held)
    return;
  for (size_t left = held->count; left; left--) {
    const struct held_slot slot = take_oldest(held);
    if (!is_within(slot.begin, begin, size))
      hold(held, slot);
  }
  discard_if_empty(pool);
}

static void *hand_back(struct held *held) {
  const struct held_slot slot = take_oldest(held);
  pools_reopen(slot.begin, slot.size);
  return (void *)slot.begin;
}

void *pool_quarantine_push(struct vptrsan_pool *pool, uintptr_t slot, size_t size) {
  if (!pool->held) {
    const size_t capacity = pool->delay + 1;
    if (pool->delay > MAX_DELAY)
      output_die("pool \"%s\" has a delay of %zu slots; the limit is %zu. Was it set up with "
                 "VPTRSAN_POOL_INIT?",
                 pool->name, pool->delay, MAX_DELAY);
    struct held *queue = pages_map(held_bytes(capacity));
    if (!queue)
      output_die("no memory for the quarantine of pool \"%s\"", pool->name);
    queue->capacity = capacity;
    pool->held = queue;
  }
  struct held *held = pool->held;
  hold(held, (struct held_slot){slot, size});
  return held->count == held->capacity ? hand_back(held) : NULL;
}

void *pool_quarantine_pop(struct vptrsan_pool *pool) {
  struct held *held = pool->held;
  if (!held)
    return NULL;
  void *slot = held->count ? hand_back(held) : NULL;
  discard_if_empty(pool);
  return slot;
}
