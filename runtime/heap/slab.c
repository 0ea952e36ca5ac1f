/* heap/slab.c: creates and destroys slabs. */
#include "heap/slab.h"
#include "objects/registry.h"

/* A small program touches few pages; past this, faults cost more than huge pages waste. Larger
 * blocks are often left partly untouched, so only small slabs get them. */
#define HUGE_PAGES_AFTER (2 * MB)
#define MAX_DIRTY_BYTES (8 * MB)

static struct zone {
  size_t first_slab, bits, used, opened;
  struct slab *dirty, *clean;
} zones[] = {{0, SMALL_SLAB_BITS, 0, 0, NULL, NULL},
             {FIRST_MEDIUM_SLAB, MEDIUM_SLAB_BITS, 0, 0, NULL, NULL}};

static size_t dirty_bytes, footprint;
static uintptr_t records_end = SLAB_RECORDS;
static void *spare_records[SIZE_CLASSES]; /* Chained through their first words. */

static struct zone *zone_for(size_t size_class) { return &zones[size_class >= SMALL_CLASSES]; }
static size_t slab_bytes(const struct zone *zone) { return (size_t)1 << zone->bits; }

static void prefer_huge_pages(void) {
  const uintptr_t begin = SMALL_ZONE + HUGE_PAGES_AFTER;
  const size_t size = SLAB_ZONE_BYTES - HUGE_PAGES_AFTER;
  pages_prefer_huge(begin, size);
  pages_prefer_huge(round_up((uintptr_t)shadow_of(begin), HUGE_PAGE_BYTES),
                    round_down(size / GRANULE, HUGE_PAGE_BYTES));
  pages_prefer_huge(SLAB_RECORDS + HUGE_PAGE_BYTES, SLAB_ZONE_BYTES);
  registry_prefer_huge_pages(begin, size);
}

/* A wild index must not land on memory that looks clean. So a zone is inaccessible until it is
 * needed, and is then opened, and poisoned, a slab or a huge page at a time. */
static bool open_more(struct zone *zone) {
  const size_t offset = zone->opened << zone->bits;
  const uintptr_t begin = slab_begin(&SLABS[zone->first_slab]) + offset;
  const size_t bytes = offset < HUGE_PAGES_AFTER ? slab_bytes(zone) : HUGE_PAGE_BYTES;
  if (offset == SLAB_ZONE_BYTES || !pages_commit(begin, bytes))
    return false;
  if (begin == SMALL_ZONE + HUGE_PAGES_AFTER)
    prefer_huge_pages();
  shadow_fill(begin, bytes, VPTRSAN_SHADOW_HEAP_REDZONE);
  zone->opened += bytes >> zone->bits;
  return true;
}

void slab_reserve(void) { pages_protect(SMALL_ZONE, 2 * SLAB_ZONE_BYTES); }

/* It is all redzone. */
static struct slab *take_slab(struct zone *zone) {
  struct slab **list = zone->dirty ? &zone->dirty : &zone->clean, *slab = *list;
  if (slab) {
    *list = slab->next;
    if (slab->is_dirty) {
      dirty_bytes -= slab_bytes(zone);
      registry_forget_dense(slab_begin(slab), slab_begin(slab) + slab_bytes(zone));
    }
    shadow_fill(slab_begin(slab), slab_bytes(zone), VPTRSAN_SHADOW_HEAP_REDZONE);
    return slab;
  }
  if (zone->used == zone->opened && !open_more(zone))
    return NULL;
  return &SLABS[zone->first_slab + zone->used++];
}

static size_t records_bytes(const struct slab *slab) {
  return round_up(
      slab_words(slab) * (WORD_SLOTS + sizeof(uint64_t)) + slab->slots * sizeof(uint64_t), 64);
}

static void *take_records(size_t size_class, size_t bytes) {
  void *records = spare_records[size_class];
  if (records) {
    spare_records[size_class] = *(void **)records;
    bytes_fill(records, 0, bytes);
    return records;
  }
  records_end += bytes;
  return (void *)(records_end - bytes);
}

struct slab *slab_create(size_t size_class) {
  struct zone *zone = zone_for(size_class);
  struct slab *slab = take_slab(zone);
  if (!slab)
    return NULL;
  const size_t bytes = slab_bytes(zone), slot_size = class_slot_size(size_class);
  struct slab made = {.reciprocal = ((uint64_t)1 << RECIPROCAL_BITS) / slot_size + 1,
                      .slot_size = (uint32_t)slot_size,
                      .first = (uint32_t)round_up(slot_size - class_capacity(size_class),
                                                  class_alignment(size_class)),
                      .size_class = (uint8_t)size_class,
                      .is_listed = true,
                      .is_recycled = slab->slot_size != 0};
  const uint16_t slots = made.slots = (uint16_t)((bytes - made.first) / slot_size);
  const size_t words = slab_words(&made);
  made.states = take_records(size_class, records_bytes(&made));
  made.ripe = (uint64_t *)(made.states + words * WORD_SLOTS);
  made.records = made.ripe + words;
  bytes_fill(made.states + slots, FAMILY_MALLOC, words * WORD_SLOTS - slots);
  for (size_t word = 0; word < words; word++)
    made.ripe[word] = slab_free_slots(&made, word);
  footprint += bytes + records_bytes(&made);

  /* A leak check may stop this thread anywhere, and goes by `slots`. So does a thread that
   * looks up a stale pointer. */
  made.slots = 0;
  *slab = made;
  __atomic_store_n(&slab->slots, slots, __ATOMIC_RELEASE);
  return slab;
}

void slab_destroy(struct slab *slab) {
  struct zone *zone = zone_for(slab->size_class);
  const size_t bytes = slab_bytes(zone);
  footprint -= bytes + records_bytes(slab);
  slab->slots = 0;
  SIGNAL_FENCE();
  *(void **)slab->states = spare_records[slab->size_class];
  spare_records[slab->size_class] = slab->states;

  slab->is_dirty = dirty_bytes + bytes <= MAX_DIRTY_BYTES;
  if (slab->is_dirty) {
    dirty_bytes += bytes;
  } else { /* The poison stays, so a stale pointer is still caught. */
    pages_clear(slab_begin(slab), bytes);
    registry_forget(slab_begin(slab), bytes);
  }
  struct slab **list = slab->is_dirty ? &zone->dirty : &zone->clean;
  slab->next = *list;
  *list = slab;
}

uint64_t slab_free_slots(const struct slab *slab, size_t word) {
  return cpu_zero_bytes(slab->states + word * WORD_SLOTS);
}

bool slab_find(uintptr_t address, struct block *block) {
  const struct slab *slab = slab_of(address);
  const size_t slot = ((address & (slab_bytes_at(address) - 1)) - slab->first) * slab->reciprocal >>
                      RECIPROCAL_BITS;
  if (address - slab_begin(slab) < slab->first || slot >= slab->slots ||
      (!slab->states[slot] && !slab->records[slot]))
    return false;
  *block = slab_block(slab, slot);
  return true;
}

void slab_for_each_live(block_visitor *visit, void *context) {
  for (const struct zone *zone = zones; zone < zones + COUNT_OF(zones); zone++)
    for (const struct slab *slab = &SLABS[zone->first_slab];
         slab < &SLABS[zone->first_slab + zone->used]; slab++)
      for (size_t slot = 0; slot < slab->slots; slot++)
        if (slab->states[slot]) {
          const struct block block = slab_block(slab, slot);
          visit(&block, context);
        }
}

size_t slab_footprint(void) { return footprint; }
