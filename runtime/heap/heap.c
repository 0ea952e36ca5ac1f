/* heap/heap.c: sends each request to the allocator that suits it. */
#include "heap/heap.h"
#include "base/options.h"
#include "heap/guard_pages.h"
#include "heap/large.h"
#include "heap/quarantine.h"

bool heap_has_hooks;
size_t heap_fill_limit, heap_fill_small_limit;
loose_u128 heap_fill_pattern;

static bool has_altered_pages;
static size_t max_size_allowed = TB, quarantine_budget;

void heap_reserve(void) {
  pages_reserve_at(HEAP_BEGIN, HEAP_BYTES, "the heap");
  slab_reserve();
}

void heap_start(void) {
  /* The kernel refuses a single mapping that is larger than memory and swap, and programs count on
   * malloc failing in that case. */
  const size_t machine_bytes = pages_machine_bytes();
  max_size_allowed = machine_bytes ? machine_bytes : TB;
  if (options.max_allocation_size_mb)
    max_size_allowed = options.max_allocation_size_mb * MB;
  heap_fill_limit = options.max_malloc_fill_size;
  heap_fill_small_limit = min_size(heap_fill_limit, 64);
  bytes_fill(&heap_fill_pattern, (uint8_t)options.malloc_fill_byte, sizeof heap_fill_pattern);
  if (options.guard) {
    heap_has_hooks = true;
    guard_pages_start();
  }
}

void heap_set_quarantine(size_t bytes) {
  quarantine_budget = bytes;
  quarantine_set_budget(bytes);
}

static void *allocate_from_slab(size_t size, size_t alignment, block_state state, trace_id trace) {
  void *block = alignment == MIN_ALIGNMENT ? heap_allocate_small(size, state, trace) : NULL;
  if (block)
    return block;
  size_t size_class = size_class_for(size);
  while (size_class < SIZE_CLASSES && size_class_alignment(size_class) < alignment)
    size_class++;
  if (size_class == SIZE_CLASSES)
    return NULL;
  struct cache *cache = cache_open_slow();
  struct bin *bin = cache ? &cache->bins[size_class] : NULL;
  block = bin && (bin->ready || cache_refill(bin, size_class))
              ? cache_allocate(bin, size, state, trace)
              : NULL;
  cache_close_slow(cache);
  return block;
}

void *heap_allocate(size_t size, size_t alignment, block_state state, trace_id trace,
                    bool *is_zeroed) {
  if (size > max_size_allowed || alignment > max_size_allowed)
    return NULL;
  alignment = max_size(alignment, MIN_ALIGNMENT);
  void *block = options.guard ? guard_pages_allocate(size, alignment, state, trace) : NULL;
  const bool wants_zeroes = *is_zeroed;
  *is_zeroed = block;
  if (!block && size <= MAX_SLAB_SIZE)
    block = allocate_from_slab(size, alignment, state, trace);
  if (block)
    return block;
  *is_zeroed = wants_zeroes;
  return large_allocate(size, alignment, state, trace, is_zeroed);
}

void heap_replace_trace(const struct block *block, trace_id trace) {
  const bool is_live = *block->state;
  struct paged_place place;
  if (block->begin >= LARGE_ZONE) {
    if (paged_locate(block->begin >= GUARDED_ZONE ? &guarded_zone : &large_zone, block->begin,
                     &place))
      *(is_live ? &place.slot->allocated : &place.slot->freed) = trace;
    return;
  }
  const struct slab *slab = slab_of(block->begin);
  const size_t slot = (size_t)(block->state - slab->states), shift = is_live ? 0 : TRACE_ID_BITS;
  if (slot >= slab->slots)
    return;
  /* Another thread may be reusing a freed slot, or freeing a live one. */
  uint64_t info = __atomic_load_n(&slab->slot_info[slot], __ATOMIC_RELAXED);
  if (!(info & SLOT_CLAIMED) == is_live)
    __atomic_compare_exchange_n(&slab->slot_info[slot], &info,
                                (info & ~((uint64_t)TRACE_ID_MASK << shift)) | (uint64_t)trace
                                                                                   << shift,
                                false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

bool heap_is_too_large(size_t size) { return size > max_size_allowed; }

void heap_note_altered(uintptr_t address) {
  large_note_altered(address);
  if (heap_owns(address))
    has_altered_pages = true;
}

/* Undoes any madvise that keeps the block's pages from a forked child, because the next block in
 * those pages must be inherited as usual. */
static void undo_fork_advice(const struct block *block) {
  const uintptr_t begin = round_up(block->begin, PAGE_BYTES);
  const size_t size = round_down(block->begin + block->size, PAGE_BYTES) - begin;
  pages_inherit_on_fork(begin, size);
}

bool heap_claim(const struct block *block, trace_id trace) {
  if (block->begin >= LARGE_ZONE)
    return paged_claim(block->begin >= GUARDED_ZONE ? &guarded_zone : &large_zone, block->begin,
                       trace);
  const struct slab *slab = slab_of(block->begin);
  /* Since the caller looked the block up, a racing free may have emptied the slab, and the slab may
   * have been destroyed. */
  const size_t slot = (size_t)(block->state - slab->states);
  return slot < slab->slots && slab_claim(slab, slot, trace);
}

void heap_free_claimed(const struct block *block, trace_id trace) {
  if (unlikely(has_altered_pages) && block->size >= PAGE_BYTES)
    undo_fork_advice(block);
  if (block->begin >= GUARDED_ZONE)
    return guard_pages_free(block->begin, trace);
  if (block->begin >= LARGE_ZONE)
    return large_free(block->begin, trace, quarantine_budget);
  struct slab *slab = slab_of(block->begin);
  const size_t slot = (size_t)(block->state - slab->states);
  if (cache_owner.cache)
    return heap_free_slot(cache_owner.cache, block->begin, slot, trace);
  struct cache *cache = cache_open_slow();
  cache_free(cache, slab, slot, block->begin, trace);
  cache_close_slow(cache);
}

bool heap_free(const struct block *block, trace_id trace) {
  if (!heap_claim(block, trace))
    return false;
  heap_free_claimed(block, trace);
  return true;
}

bool heap_find(uintptr_t address, struct block *block) {
  if (slab_zone_holds(address))
    return slab_find(address, block);
  return heap_owns(address) &&
         paged_find(address >= GUARDED_ZONE ? &guarded_zone : &large_zone, address, block);
}

static size_t distance_to(uintptr_t address, const struct block *block) {
  const uintptr_t end = block->begin + block->size;
  return address < block->begin ? block->begin - address : address < end ? 0 : address - end + 1;
}

bool heap_find_nearest(uintptr_t address, struct block *block) {
  if (!heap_owns(address))
    return false;
  bool is_found = heap_find(address, block);
  if (is_found && !distance_to(address, block))
    return true;
  const size_t step =
      slab_zone_holds(address) ? max_size(slab_of(address)->slot_size, MIN_ALIGNMENT) : PAGE_BYTES;
  /* Search several slots each way, because an overflow may jump over slots that were never used. */
  for (size_t leap = step; leap <= (is_found ? step : max_size(4 * step, PAGE_BYTES));
       leap += step) {
    const uintptr_t neighbours[] = {address - leap, address + leap};
    for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
      struct block other;
      if (!heap_find(neighbours[i], &other))
        continue;
      /* A live block is more likely to be the one that was meant than a freed block. */
      const bool is_better =
          !is_found || (!*block->state != !*other.state
                            ? *other.state != 0
                            : distance_to(address, &other) < distance_to(address, block));
      if (is_better)
        *block = other;
      is_found = true;
    }
  }
  return is_found;
}

void heap_for_each_live(block_visitor *visit, void *context) {
  slab_for_each_live(visit, context);
  paged_for_each_live(&large_zone, visit, context);
  paged_for_each_live(&guarded_zone, visit, context);
}
