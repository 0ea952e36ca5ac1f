/* entry/api/pools.c: the pool functions of <vptrsan/vptrsan.h>. */
#include "objects/pools.h"
#include "entry/abi/faults.h"
#include "objects/pool_quarantine.h"
#include "vptrsan/vptrsan.h"

static uint32_t number_of(struct vptrsan_pool *pool) {
  if (!pool->number)
    pool->number = pools_number(pool->name);
  return (uint32_t)pool->number;
}

/* Releases a slot. If it is already released, this reports a double free and returns false. */
static bool release_slot(struct vptrsan_pool *pool, uintptr_t slot, size_t size,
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
    release_slot(pool, (uintptr_t)slot, size, THIS_FRAME());
}

void vptrsan_pool_reset(struct vptrsan_pool *pool, void *arena, size_t size) {
  /* A quarantined slot is poisoned, so the queue needs no search if the arena has no poison. */
  if (!shadow_is_mapped || shadow_first_bad((uintptr_t)arena, size))
    pool_quarantine_drop(pool, (uintptr_t)arena, size);
  pools_reset(number_of(pool), (uintptr_t)arena, size, THIS_FRAME());
}

void vptrsan_pool_forget(struct vptrsan_pool *pool, void *memory, size_t size) {
  pool_quarantine_drop(pool, (uintptr_t)memory, size);
  pools_forget((uintptr_t)memory, size);
}

void *vptrsan_pool_quarantine(struct vptrsan_pool *pool, void *slot, size_t size) {
  if (!slot || !release_slot(pool, (uintptr_t)slot, size, THIS_FRAME()))
    return NULL;
  return pool_quarantine_push(pool, (uintptr_t)slot, size);
}

void *vptrsan_pool_reclaim(struct vptrsan_pool *pool) { return pool_quarantine_pop(pool); }
