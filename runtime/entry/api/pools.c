/* entry/api/pools.c: the pool calls of <vptrsan/vptrsan.h>. */
#include "objects/pools.h"
#include "entry/abi/faults.h"
#include "os/linux/syscall.h"
#include "os/output.h"
#include "vptrsan/vptrsan.h"
#include <sys/mman.h>

#define MAX_DELAY ((size_t)1 << 24)

/* A ring of the slots that a pool holds back. It is the program's memory as far as leaks go, since
 * it may hold the only pointers to blocks. */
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

static uint32_t number_of(struct vptrsan_pool *pool) {
  if (!pool->number)
    pool->number = pools_number(pool->name);
  return (uint32_t)pool->number;
}

static bool check_free(struct vptrsan_pool *pool, uintptr_t slot, size_t size,
                       const struct frame_record *frame) {
  if (size && pools_is_released(number_of(pool), slot)) {
    faults_report(
        &(struct fault){.kind = KIND_DOUBLE_FREE,
                        .address = slot,
                        .frame = frame,
                        .sentence = "Release of a slot that its pool has already taken back."});
    return false;
  }
  pools_release(number_of(pool), slot, size, frame);
  return true;
}

void vptrsan_pool_allocated(struct vptrsan_pool *pool, void *slot, size_t size) {
  if (slot)
    pools_allocate(number_of(pool), (uintptr_t)slot, size, THIS_FRAME());
}

void vptrsan_pool_released(struct vptrsan_pool *pool, void *slot, size_t size) {
  if (slot)
    check_free(pool, (uintptr_t)slot, size, THIS_FRAME());
}

static struct held_slot take_oldest(struct held *held) {
  const struct held_slot slot = held->slots[held->oldest];
  held->slots[held->oldest].begin = 0;
  held->oldest = (held->oldest + 1) % held->capacity;
  held->count--;
  return slot;
}

static void hold(struct held *held, struct held_slot slot) {
  held->slots[(held->oldest + held->count++) % held->capacity] = slot;
}

static void discard_if_empty(struct vptrsan_pool *pool) {
  struct held *held = pool->held;
  if (!held->count) {
    pool->held = NULL;
    SYSCALL(SYS_munmap, held, held_bytes(held->capacity));
  }
}

static void drop_held(struct vptrsan_pool *pool, uintptr_t begin, size_t size) {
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

void vptrsan_pool_reset(struct vptrsan_pool *pool, void *arena, size_t size) {
  /* A held slot is poisoned, so a clean arena has none. */
  if (!shadow_is_mapped || shadow_first_bad((uintptr_t)arena, size))
    drop_held(pool, (uintptr_t)arena, size);
  pools_reset(number_of(pool), (uintptr_t)arena, size, THIS_FRAME());
}

void vptrsan_pool_forget(struct vptrsan_pool *pool, void *memory, size_t size) {
  drop_held(pool, (uintptr_t)memory, size);
  pools_forget((uintptr_t)memory, size);
}

static void *hand_back(struct held *held) {
  const struct held_slot slot = take_oldest(held);
  pools_reopen(slot.begin, slot.size);
  return (void *)slot.begin;
}

void *vptrsan_pool_quarantine(struct vptrsan_pool *pool, void *slot, size_t size) {
  if (!slot || !check_free(pool, (uintptr_t)slot, size, THIS_FRAME()))
    return NULL;
  if (!pool->held) {
    const size_t capacity = pool->delay + 1;
    if (pool->delay > MAX_DELAY)
      output_die("pool \"%s\" has a delay of %zu slots; the limit is %zu. Was it set up with "
                 "VPTRSAN_POOL_INIT?",
                 pool->name, pool->delay, MAX_DELAY);
    const long ring = SYSCALL(SYS_mmap, 0, held_bytes(capacity), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (ring < 0)
      output_die("no memory for the quarantine of pool \"%s\"", pool->name);
    pool->held = (void *)ring;
    ((struct held *)ring)->capacity = capacity;
  }
  struct held *held = pool->held;
  hold(held, (struct held_slot){(uintptr_t)slot, size});
  return held->count == held->capacity ? hand_back(held) : NULL;
}

void *vptrsan_pool_reclaim(struct vptrsan_pool *pool) {
  struct held *held = pool->held;
  if (!held)
    return NULL;
  void *slot = held->count ? hand_back(held) : NULL;
  discard_if_empty(pool);
  return slot;
}
