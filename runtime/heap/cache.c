/* heap/cache.c: refills threads' caches, and passes them from thread to thread. */
#include "heap/cache.h"
#include "heap/crowding.h"
#include "heap/quarantine.h"

#define BATCH_BYTES (64 * KB)
#define CACHES_AT_ONCE 64

THREAD_LOCAL struct cache_owner cache_owner;
uint8_t small_classes[MAX_SMALL_SIZE / 16 + 1];
uint64_t tiny_shadows[MAX_TINY_SIZE + 1];

struct lock cache_lock; /* Guards the three below. */
static struct cache *idle_caches, *unused_caches;
static size_t unused_count;
static void (*claim_hook)(void);

void cache_start(void (*on_claim)(void)) {
  crowding_start();
  claim_hook = on_claim;
  for (size_t step = 0; step < COUNT_OF(small_classes); step++)
    small_classes[step] = (uint8_t)class_for(step * 16);
  /* The metadata says whether poison in a slab is a redzone, so one code serves for both. */
  for (size_t size = 0; size <= MAX_TINY_SIZE; size++) {
    uint8_t *codes = (uint8_t *)&tiny_shadows[size];
    tiny_shadows[size] = repeated(VPTRSAN_SHADOW_HEAP_FREED);
    bytes_fill(codes, 0, size / GRANULE);
    if (size % GRANULE)
      codes[size / GRANULE] = size % GRANULE;
  }
}

static struct cache *claim(void) {
  if (!lock_acquire(&cache_lock))
    return NULL;
  struct cache *cache = idle_caches;
  if (cache) {
    idle_caches = cache->next;
  } else {
    if (!unused_count) {
      unused_count = CACHES_AT_ONCE;
      unused_caches = pages_reserve(unused_count * sizeof *cache, "thread caches");
    }
    cache = &unused_caches[--unused_count];
  }
  lock_release(&cache_lock);
  return cache;
}

static void park(struct cache *cache) {
  if (!lock_acquire(&cache_lock))
    return;
  cache->next = idle_caches;
  idle_caches = cache;
  lock_release(&cache_lock);
}

struct cache *cache_open_slow(void) {
  struct cache *cache = cache_owner.cache;
  cache_owner.cache = NULL;
  SIGNAL_FENCE();
  if (cache_owner.status == CACHE_OWNED)
    return cache;
  /* A thread that is ending borrows one for each call. */
  cache = claim();
  if (cache && cache_owner.status == CACHE_NONE) {
    cache_owner.status = CACHE_OWNED;
    claim_hook();
  }
  return cache;
}

void cache_close_slow(struct cache *cache) {
  SIGNAL_FENCE();
  /* A signal handler may have claimed one for the thread while this one was being claimed. */
  if (cache && cache_owner.status == CACHE_OWNED && !cache_owner.cache)
    cache_owner.cache = cache;
  else if (cache)
    park(cache);
}

void cache_retire(void) {
  struct cache *cache = cache_owner.cache;
  cache_owner.cache = NULL;
  cache_owner.status = CACHE_RETIRED;
  cache_close_slow(cache);
}

/* The slots that the bin has freed, less those that it has reused, since this was last called. */
static int64_t take_balance(struct bin *bin, size_t size_class) {
  const int64_t balance = bin->batch - bin->credit;
  bin->credit = bin->batch = (int32_t)max_size(BATCH_BYTES / class_slot_size(size_class), 1);
  return balance;
}

/* The block's start keeps its last tenant. */
static void forget_dead_objects(const struct bin *bin, uintptr_t block) {
  registry_forget_dense(block + GRANULE, block + bin->slot_size);
}

KEEPS_REGISTERS bool cache_refill(struct bin *bin, size_t size_class) {
  while (!bin->ready) {
    if (!bin->slab || bin->next_word == slab_words(bin->slab)) {
      bin->slab =
          quarantine_exchange(size_class, bin->slab, take_balance(bin, size_class), &bin->is_new);
      bin->next_word = 0;
    }
    const struct slab *slab = bin->slab;
    if (!slab)
      return false;
    const size_t first = (size_t)bin->next_word * WORD_SLOTS;
    bin->slot_size = slab->slot_size;
    bin->base = slab_begin(slab) + slab->first + first * slab->slot_size;
    bin->states = slab->states + first;
    bin->records = slab->records + first;
    /* A slab's first round hands out every slot. */
    bin->slot_info_flags = !bin->is_new || slab->is_recycled ? SLOT_REUSED : 0;
    bin->ready = slab->ripe[bin->next_word++];
  }
  if (bin->is_new)
    return true;
  bin->credit += __builtin_popcountl(bin->ready);
  if (crowded_classes[size_class] && bin->slot_size < MIN_WIDE_SLOT)
    for (uint64_t slots = bin->ready; slots; slots &= slots - 1)
      forget_dead_objects(bin, bin->base + (size_t)__builtin_ctzl(slots) * bin->slot_size);
  return true;
}

static void prefetch(const void *begin, size_t size) {
  for (size_t at = 0; begin && at < size; at += 64)
    __builtin_prefetch((const char *)begin + at, 1);
}

KEEPS_REGISTERS void cache_prepare_wide_slot(const struct bin *bin, uintptr_t block, size_t size) {
  const bool is_crowded = !bin->is_new && crowded_classes[bin->slab->size_class];
  if (is_crowded)
    forget_dead_objects(bin, block);
  shadow_allow(block, size);
  if (!bin->ready)
    return;
  const uintptr_t next = bin->base + (size_t)__builtin_ctzl(bin->ready) * bin->slot_size;
  const size_t ahead = min_size(bin->slot_size, MAX_SMALL_SLOT);
  __builtin_prefetch((const void *)next, 1);
  prefetch(shadow_of(next), ahead / GRANULE);
  if (is_crowded)
    prefetch(word_table_find(registry.dense, next / RECORD_GRANULES), ahead / RECORD_GRANULES);
}

KEEPS_REGISTERS void cache_settle(struct bin *bin, size_t size_class, struct slab *slab) {
  if (!slab->is_listed)
    quarantine_add(slab);
  if (bin->credit <= 0)
    quarantine_count(size_class, take_balance(bin, size_class));
}

KEEPS_REGISTERS void cache_end_block(uintptr_t block, size_t size, trace_id trace) {
  const size_t count = round_up(size, GRANULE) / GRANULE;
  if (size <= MAX_NARROW_SIZE || bytes_have_any(shadow_of(block), count, VPTRSAN_SHADOW_VPTR))
    registry_end(block, size, trace);
  bytes_fill(shadow_of(block), VPTRSAN_SHADOW_HEAP_FREED, count);
}
