/* heap/cache.c: the slow paths of the thread caches. It refills their bins, and passes the cache of
 * a thread that has ended to the next thread. */
#include "heap/cache.h"
#include "heap/quarantine.h"
#include "heap/stale_records.h"
#include "objects/ending.h"

#define BATCH_BYTES (64 * KB)
/* Each cache holds a slab of every size that it has served, which adds up to a megabyte or two. So
 * only this many threads own one from the start. The others share caches until they have made many
 * calls. */
enum { FIRST_OWNERS = 32, CALLS_BEFORE_OWNING = 1 << 16, MAX_CACHES = 1 << 16 };
/* If this many shared caches are taken, their holders are probably waiting for a processor. */
enum { FIRST_SHARED = 16, MAX_YIELDS = 256 };

THREAD_LOCAL struct cache_owner cache_owner;
uint8_t cache_small_classes[MAX_SMALL_SIZE / 16 + 1];
uint64_t cache_tiny_shadows[MAX_TINY_SIZE + 1];

static struct cache *caches;
static size_t cache_count, owner_count;
static void (*first_use_hook)(void);

void cache_start(void (*on_first_use)(void)) {
  stale_records_start();
  first_use_hook = on_first_use;
  for (size_t step = 0; step < COUNT_OF(cache_small_classes); step++)
    cache_small_classes[step] = (uint8_t)size_class_for(step * 16);
  /* A tiny block's redzone gets the shadow code of freed memory, so that one store writes both.
   * Reports tell the two apart by the slab's metadata. */
  for (size_t size = 0; size <= MAX_TINY_SIZE; size++) {
    uint8_t *codes = (uint8_t *)&cache_tiny_shadows[size];
    cache_tiny_shadows[size] = repeated(VPTRSAN_SHADOW_HEAP_FREED);
    bytes_fill(codes, 0, size / GRANULE);
    if (size % GRANULE)
      codes[size / GRANULE] = size % GRANULE;
  }
}

/* The exchange pairs with the store in give_back. */
static bool try_to_take(struct cache *cache) {
  return !__atomic_load_n(&cache->is_taken, __ATOMIC_RELAXED) &&
         !__atomic_exchange_n(&cache->is_taken, true, __ATOMIC_ACQUIRE);
}

/* The search starts at the cache that the thread had last. It adds a cache only if all are taken.
 */
static struct cache *take_cache(void) {
  struct cache *const all =
      pages_reserve_once((void **)&caches, MAX_CACHES * sizeof *all, "thread caches");
  for (int yields = 0;;) {
    size_t count = __atomic_load_n(&cache_count, __ATOMIC_RELAXED);
    for (size_t tried = 0, at = cache_owner.last; tried < count;
         tried++, at = at + 1 < count ? at + 1 : 0)
      if (try_to_take(&all[at])) {
        cache_owner.last = (uint32_t)at;
        return &all[at];
      }
    if (count == MAX_CACHES)
      return NULL;
    if (count >= __atomic_load_n(&owner_count, __ATOMIC_RELAXED) + FIRST_SHARED &&
        yields++ < MAX_YIELDS)
      threads_yield();
    else
      __atomic_compare_exchange_n(&cache_count, &count, count + 1, false, __ATOMIC_RELAXED,
                                  __ATOMIC_RELAXED);
  }
}

static void give_back(struct cache *cache) {
  __atomic_store_n(&cache->is_taken, false, __ATOMIC_RELEASE);
}

static bool deserves_cache(void) {
  return cache_owner.status == CACHE_NONE &&
         (__atomic_load_n(&owner_count, __ATOMIC_RELAXED) < FIRST_OWNERS ||
          ++cache_owner.shared_calls > CALLS_BEFORE_OWNING);
}

struct cache *cache_open_slow(void) {
  struct cache *cache = cache_owner.cache;
  cache_owner.cache = NULL;
  SIGNAL_FENCE();
  if (cache_owner.status == CACHE_OWNED)
    return cache;
  /* The thread has no cache yet, or it has retired its own, and borrows one for each call. */
  cache = take_cache();
  if (cache && deserves_cache()) {
    cache_owner.status = CACHE_OWNED;
    __atomic_add_fetch(&owner_count, 1, __ATOMIC_RELAXED);
    first_use_hook();
  }
  return cache;
}

void cache_close_slow(struct cache *cache) {
  SIGNAL_FENCE();
  /* A signal handler may have given the thread another cache while this one was being taken. */
  if (cache && cache_owner.status == CACHE_OWNED && !cache_owner.cache)
    cache_owner.cache = cache;
  else if (cache)
    give_back(cache);
}

void cache_retire(void) {
  struct cache *cache = cache_owner.cache;
  cache_owner.cache = NULL;
  if (cache_owner.status == CACHE_OWNED)
    __atomic_sub_fetch(&owner_count, 1, __ATOMIC_RELAXED);
  cache_owner.status = CACHE_RETIRED;
  cache_close_slow(cache);
}

/* Returns how many slots the bin has freed, minus how many it has reused, since the last call. It
 * also starts the next batch. */
static int64_t take_balance(struct bin *bin, size_t size_class) {
  const int64_t balance = bin->batch - bin->frees_until_flush;
  bin->frees_until_flush = bin->batch =
      (int32_t)max_size(BATCH_BYTES / size_class_slot_size(size_class), 1);
  return balance;
}

/* Clears the object records in a slot. The record at its start stays, so that a report can still
 * name the previous object. */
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
    bin->slot_info = slab->slot_info + first;
    /* A new slab hands out every slot once, so in any other slab each slot has been used before. */
    bin->info_flags = !bin->is_new || slab->is_recycled ? SLOT_REUSED : 0;
    bin->ready = slab->reusable[bin->next_word++];
  }
  if (bin->is_new)
    return true;
  bin->frees_until_flush += __builtin_popcountl(bin->ready);
  if (stale_records_seen(size_class) && bin->slot_size < MIN_WIDE_SLOT)
    for (uint64_t slots = bin->ready; slots; slots &= slots - 1)
      forget_dead_objects(bin, bin->base + (size_t)__builtin_ctzl(slots) * bin->slot_size);
  return true;
}

static void prefetch(const void *begin, size_t size) {
  for (size_t at = 0; begin && at < size; at += 64)
    __builtin_prefetch((const char *)begin + at, 1);
}

KEEPS_REGISTERS void cache_prepare_wide_slot(const struct bin *bin, uintptr_t block, size_t size) {
  const bool has_stale_records = !bin->is_new && stale_records_seen(bin->slab->size_class);
  if (has_stale_records)
    forget_dead_objects(bin, block);
  shadow_allow(block, size);
  if (!bin->ready)
    return;
  const uintptr_t next = bin->base + (size_t)__builtin_ctzl(bin->ready) * bin->slot_size;
  const size_t ahead = min_size(bin->slot_size, MAX_SMALL_SLOT);
  __builtin_prefetch((const void *)next, 1);
  prefetch(shadow_of(next), ahead / GRANULE);
  if (has_stale_records)
    prefetch(word_table_find(__vptrsan_events.dense, next / RECORD_GRANULES),
             ahead / RECORD_GRANULES);
}

KEEPS_REGISTERS void cache_flush(struct bin *bin, size_t size_class, struct slab *slab) {
  if (!slab_is_listed(slab))
    quarantine_add(slab);
  if (bin->frees_until_flush <= 0)
    quarantine_count(size_class, take_balance(bin, size_class));
}

KEEPS_REGISTERS void cache_end_block(uintptr_t block, size_t size, trace_id trace) {
  const size_t count = round_up(size, GRANULE) / GRANULE;
  if (size <= MAX_NARROW_SIZE || bytes_have_any(shadow_of(block), count, VPTRSAN_SHADOW_VPTR))
    ending_release(block, size, trace);
  bytes_fill(shadow_of(block), VPTRSAN_SHADOW_HEAP_FREED, count);
}
