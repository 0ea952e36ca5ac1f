/* heap/paged.c: keeps track of the slots that consist of whole pages. */
#include "heap/paged.h"
#include "arch/cpu.h"

/* A slot's number is its offset in the zone, in units of the smallest slot. */
static struct paged_slot *slot_of(const struct paged_zone *zone, uint32_t number) {
  return (struct paged_slot *)zone->metadata + number;
}

static uint32_t number_of(const struct paged_zone *zone, uintptr_t slot_begin) {
  return (uint32_t)((slot_begin - zone->begin) >> zone->smallest_bits);
}

static struct paged_place place_of(const struct paged_zone *zone, size_t size_class,
                                   uint32_t number) {
  return (struct paged_place){slot_of(zone, number),
                              zone->begin + ((size_t)number << zone->smallest_bits),
                              (size_t)1 << (zone->smallest_bits + size_class)};
}

static void push(struct paged_zone *zone, struct paged_queue *queue, uint32_t number) {
  *(queue->length++ ? &slot_of(zone, queue->newest)->next : &queue->oldest) = number;
  queue->newest = number;
}

static uint32_t pop(struct paged_zone *zone, struct paged_queue *queue) {
  ASSERT(queue->length && lock_is_held(&heap_lock));
  const uint32_t number = queue->oldest;
  queue->oldest = slot_of(zone, number)->next;
  queue->length--;
  return number;
}

/* Takes enough ranges for one slot of `size` bytes. Returns the address of the first, or 0 if the
 * zone is full. */
static uintptr_t take_ranges(struct paged_zone *zone, size_t size) {
  const size_t count = max_size(size / PAGED_RANGE_BYTES, 1);
  size_t used = __atomic_load_n(&zone->ranges_used, __ATOMIC_RELAXED), first;
  do {
    first = round_up(used, count);
    if (first + count > (zone->end - zone->begin) / PAGED_RANGE_BYTES)
      return 0;
  } while (!__atomic_compare_exchange_n(&zone->ranges_used, &used, first + count, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  for (size_t range = first; range < first + count; range++)
    __atomic_store_n(&zone->slot_bits[range], (uint8_t)log2_floor(size), __ATOMIC_RELAXED);
  return zone->begin + first * PAGED_RANGE_BYTES;
}

/* Takes a slot that has never been used, and returns its address or 0. It needs no lock. If two
 * threads open a range for the same class at once, the loser uses only the first slot of its
 * range. */
static uintptr_t take_new_slot(struct paged_zone *zone, struct paged_class *class, size_t size) {
  /* The acquire and release orderings make a range's slot_bits visible to each thread that takes a
   * slot from it. */
  uintptr_t next = __atomic_load_n(&class->next, __ATOMIC_ACQUIRE);
  while (next % PAGED_RANGE_BYTES)
    if (__atomic_compare_exchange_n(&class->next, &next, next + size, true, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
      return next;
  const uintptr_t range = take_ranges(zone, size);
  if (range)
    __atomic_compare_exchange_n(&class->next, &next, range + size, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
  return range;
}

bool paged_take(struct paged_zone *zone, size_t bytes, struct paged_place *place, bool *is_new) {
  const size_t size_class = max_size(log2_ceil(bytes), zone->smallest_bits) - zone->smallest_bits;
  if (size_class >= PAGED_CLASSES)
    return false;
  struct paged_class *class = &zone->by_size[size_class];
  uint32_t number = 0;
  *is_new = true;
  /* If a signal handler has interrupted the holder of the lock, it takes a new slot instead. */
  if (lock_acquire(&heap_lock)) {
    *is_new = !class->reusable.length;
    if (!*is_new)
      number = pop(zone, &class->reusable);
    lock_release(&heap_lock);
  }
  if (*is_new) {
    const uintptr_t begin =
        take_new_slot(zone, class, (size_t)1 << (zone->smallest_bits + size_class));
    if (!begin)
      return false;
    __atomic_fetch_add(&class->used, 1, __ATOMIC_RELAXED);
    number = number_of(zone, begin);
  }
  *place = place_of(zone, size_class, number);
  return true;
}

/* If the zone is over budget, returns the class that has the most bytes to release. Otherwise
 * returns PAGED_CLASSES. */
static size_t class_over_budget(const struct paged_zone *zone, size_t budget) {
  size_t total = 0, most = 0, fullest = PAGED_CLASSES;
  for (size_t size_class = 0; size_class < PAGED_CLASSES; size_class++) {
    const size_t length = zone->by_size[size_class].freed.length;
    const size_t bytes = (length ? length - 1 : 0) << (zone->smallest_bits + size_class);
    total += bytes;
    if (bytes > most) {
      most = bytes;
      fullest = size_class;
    }
  }
  return total > budget ? fullest : PAGED_CLASSES;
}

void paged_retire(struct paged_zone *zone, struct paged_place place, size_t budget,
                  void (*on_release)(struct paged_place)) {
  size_t size_class = log2_floor(place.size) - zone->smallest_bits;
  if (!lock_acquire(&heap_lock))
    return; /* A signal handler has interrupted the lock's holder. The slot is never reused. */
  push(zone, &zone->by_size[size_class].freed, number_of(zone, place.begin));
  while ((size_class = class_over_budget(zone, budget)) < PAGED_CLASSES) {
    const uint32_t number = pop(zone, &zone->by_size[size_class].freed);
    lock_release(&heap_lock);
    on_release(place_of(zone, size_class, number));
    lock_acquire(&heap_lock);
    push(zone, &zone->by_size[size_class].reusable, number);
  }
  lock_release(&heap_lock);
}

bool paged_locate(const struct paged_zone *zone, uintptr_t address, struct paged_place *place) {
  if (!is_within(address, zone->begin, zone->end - zone->begin))
    return false;
  const size_t offset = address - zone->begin;
  const unsigned bits =
      __atomic_load_n(&zone->slot_bits[offset / PAGED_RANGE_BYTES], __ATOMIC_RELAXED);
  if (!bits)
    return false;
  *place = place_of(zone, bits - zone->smallest_bits,
                    number_of(zone, zone->begin + round_down(offset, (size_t)1 << bits)));
  return place->slot->begin != 0;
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
  for (size_t range = 0; range < zone->ranges_used; range++) {
    const unsigned bits = zone->slot_bits[range];
    const size_t size = (size_t)1 << bits, first = range * PAGED_RANGE_BYTES;
    if (!bits || first % size)
      continue; /* The range has no slots, or it lies inside a slot that began earlier. */
    const uintptr_t begin = zone->begin + first;
    const uintptr_t next = zone->by_size[bits - zone->smallest_bits].next;
    const uintptr_t end =
        is_within(next - 1, begin, PAGED_RANGE_BYTES) ? next : begin + PAGED_RANGE_BYTES;
    for (uintptr_t slot = begin; slot < end; slot += size) {
      const struct block block = block_in(slot_of(zone, number_of(zone, slot)));
      if (*block.state)
        visit(&block, context);
    }
  }
}

void *paged_publish(struct paged_place place, uintptr_t begin, size_t size, block_state state,
                    trace_id trace) {
  *place.slot = (struct paged_slot){
      .begin = begin, .size = size, .allocated = trace, .was_reused = place.slot->begin != 0};
  /* A leak check may stop this thread as soon as the slot is live. It must then find the block's
   * address in a register, or it would report the block. */
  begin = cpu_hold_in_register(begin);
  __atomic_store_n(&place.slot->state, state, __ATOMIC_RELEASE);
  return (void *)begin;
}
