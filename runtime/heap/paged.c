/* heap/paged.c: the books of slots that are whole pages. */
#include "heap/paged.h"

#define RECORDS_PER_CLASS_BYTES GB

static struct paged_place place_of(const struct paged_zone *zone, size_t size_class, size_t index) {
  const size_t size = (size_t)1 << (zone->smallest_bits + size_class);
  return (struct paged_place){
      (struct paged_slot *)(zone->records + size_class * RECORDS_PER_CLASS_BYTES) + index,
      zone->begin + (size_class << zone->range_bits) + index * size, size};
}

static void push(struct paged_zone *zone, size_t size_class, struct paged_queue *queue,
                 uint32_t index) {
  *(queue->length++ ? &place_of(zone, size_class, queue->newest).slot->next : &queue->oldest) =
      index;
  queue->newest = index;
}

static uint32_t pop(struct paged_zone *zone, size_t size_class, struct paged_queue *queue) {
  const uint32_t index = queue->oldest;
  queue->oldest = place_of(zone, size_class, index).slot->next;
  queue->length--;
  return index;
}

bool paged_take(struct paged_zone *zone, size_t bytes, struct paged_place *place, bool *is_new) {
  const size_t size_class = max_size(log2_ceil(bytes), zone->smallest_bits) - zone->smallest_bits;
  if (size_class >= zone->classes)
    return false;
  struct paged_class *class = &zone->by_size[size_class];
  size_t index = 0;
  *is_new = true;
  /* A signal handler that interrupts this thread's hold makes do with a new slot. */
  if (lock_acquire(&zone->lock)) {
    *is_new = !class->spare.length;
    if (!*is_new)
      index = pop(zone, size_class, &class->spare);
    lock_release(&zone->lock);
  }
  if (*is_new) {
    const size_t limit = (size_t)1 << (zone->range_bits - zone->smallest_bits - size_class);
    index = __atomic_load_n(&class->used, __ATOMIC_RELAXED);
    do {
      if (index == limit)
        return false;
    } while (!__atomic_compare_exchange_n(&class->used, &index, index + 1, true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
  }
  *place = place_of(zone, size_class, index);
  return true;
}

/* The class that has most bytes to lose, if the zone is over budget; else the number of classes. */
static size_t class_over_budget(const struct paged_zone *zone, size_t budget) {
  size_t total = 0, most = 0, fullest = zone->classes;
  for (size_t size_class = 0; size_class < zone->classes; size_class++) {
    const size_t length = zone->by_size[size_class].freed.length;
    const size_t bytes = (length ? length - 1 : 0) << (zone->smallest_bits + size_class);
    total += bytes;
    if (bytes > most) {
      most = bytes;
      fullest = size_class;
    }
  }
  return total > budget ? fullest : zone->classes;
}

void paged_retire(struct paged_zone *zone, struct paged_place place, size_t budget,
                  void (*on_release)(struct paged_place)) {
  size_t size_class = log2_floor(place.size) - zone->smallest_bits;
  if (!lock_acquire(&zone->lock))
    return; /* The slot is never used again. */
  push(zone, size_class, &zone->by_size[size_class].freed,
       (uint32_t)(place.slot - place_of(zone, size_class, 0).slot));
  while ((size_class = class_over_budget(zone, budget)) < zone->classes) {
    const uint32_t index = pop(zone, size_class, &zone->by_size[size_class].freed);
    lock_release(&zone->lock);
    on_release(place_of(zone, size_class, index));
    lock_acquire(&zone->lock);
    push(zone, size_class, &zone->by_size[size_class].spare, index);
  }
  lock_release(&zone->lock);
}

bool paged_locate(const struct paged_zone *zone, uintptr_t address, struct paged_place *place) {
  const size_t size_class = (address - zone->begin) >> zone->range_bits;
  if (size_class >= zone->classes)
    return false;
  const size_t index = (address - zone->begin - (size_class << zone->range_bits)) >>
                       (zone->smallest_bits + size_class);
  *place = place_of(zone, size_class, index);
  return index < zone->by_size[size_class].used && place->slot->begin;
}

static struct block block_in(struct paged_slot *slot) {
  return (struct block){slot->begin,     slot->size,  &slot->state,
                        slot->allocated, slot->freed, slot->was_reused};
}

bool paged_claim(const struct paged_zone *zone, uintptr_t begin, trace_id trace) {
  struct paged_place place;
  if (!paged_locate(zone, begin, &place) ||
      __atomic_exchange_n(&place.slot->is_claimed, true, __ATOMIC_RELAXED))
    return false;
  place.slot->freed = trace;
  return true;
}

bool paged_find(const struct paged_zone *zone, uintptr_t address, struct block *block) {
  struct paged_place place;
  if (!paged_locate(zone, address, &place))
    return false;
  *block = block_in(place.slot);
  return true;
}

void paged_for_each_live(const struct paged_zone *zone, block_visitor *visit, void *context) {
  for (size_t size_class = 0; size_class < zone->classes; size_class++)
    for (size_t index = 0; index < zone->by_size[size_class].used; index++) {
      const struct block block = block_in(place_of(zone, size_class, index).slot);
      if (*block.state)
        visit(&block, context);
    }
}

void *paged_publish(struct paged_place place, uintptr_t begin, size_t size, block_state state,
                    trace_id trace) {
  *place.slot = (struct paged_slot){
      .begin = begin, .size = size, .allocated = trace, .was_reused = place.slot->begin != 0};
  /* A leak check that finds the slot live must find the address in a register. */
  __asm__ volatile("" : "+r"(begin) : : "memory");
  __atomic_store_n(&place.slot->state, state, __ATOMIC_RELEASE);
  return (void *)begin;
}
