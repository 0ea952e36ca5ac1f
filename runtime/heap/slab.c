/* heap/slab.c: creates and destroys slabs. */
#include "heap/slab.h"
#include "generations/slots.h"
#include "objects/registry.h"

/* Huge pages are used once the small slabs pass this size, when page faults start to cost more than
 * huge pages waste. Medium slabs never get them, because their blocks are often left partly
 * untouched. */
#define HUGE_PAGES_AFTER (2 * MB)
/* Destroyed slabs keep their pages up to this total, so that reusing them causes no page faults. */
#define MAX_DIRTY_BYTES (8 * MB)

static struct zone {
  size_t first_slab, bits, used, opened;
  struct slab *dirty, *clean;
} zones[] = {{0, SMALL_SLAB_BITS, 0, 0, NULL, NULL},
             {FIRST_MEDIUM_SLAB, MEDIUM_SLAB_BITS, 0, 0, NULL, NULL}};

static size_t dirty_bytes, footprint;
static uintptr_t metadata_end = SLAB_METADATA;
/* The metadata of destroyed slabs, chained through its first word. */
static void *spare_metadata[SIZE_CLASSES];

static struct zone *zone_for(size_t size_class) { return &zones[size_class >= SMALL_CLASSES]; }
static size_t slab_bytes(const struct zone *zone) { return (size_t)1 << zone->bits; }

static void prefer_huge_pages(void) {
  const uintptr_t begin = SMALL_ZONE + HUGE_PAGES_AFTER;
  const size_t size = SLAB_ZONE_BYTES - HUGE_PAGES_AFTER;
  pages_prefer_huge(begin, size);
  pages_prefer_huge(round_up((uintptr_t)shadow_of(begin), HUGE_PAGE_BYTES),
                    round_down(size / GRANULE, HUGE_PAGE_BYTES));
  pages_prefer_huge(SLAB_METADATA + HUGE_PAGE_BYTES, SLAB_ZONE_BYTES);
  registry_prefer_huge_pages(begin, size);
}

/* Makes one more slab, or one more huge page, accessible and poisons it. The rest of the zone stays
 * inaccessible, so that a wild index never lands on memory whose shadow looks addressable. */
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

/* Returns an unused slab that is poisoned as one redzone, or null if the zone is full. */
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

static size_t words_for(size_t slots) { return (slots + WORD_SLOTS - 1) / WORD_SLOTS; }

/* A slab's metadata is one run: the states, then the bits of reusable slots, then the slot info. */
static size_t metadata_bytes(size_t slots) {
  return round_up(words_for(slots) * (WORD_SLOTS + sizeof(uint64_t)) + slots * sizeof(uint64_t),
                  64);
}

static void *take_metadata(size_t size_class, size_t bytes) {
  void *metadata = spare_metadata[size_class];
  if (metadata) {
    spare_metadata[size_class] = *(void **)metadata;
    bytes_fill(metadata, 0, bytes);
    return metadata;
  }
  metadata_end += bytes;
  return (void *)(metadata_end - bytes);
}

struct slab *slab_create(size_t size_class) {
  ASSERT(size_class && size_class < SIZE_CLASSES);
  struct zone *zone = zone_for(size_class);
  struct slab *slab = take_slab(zone);
  if (!slab)
    return NULL;
  const size_t bytes = slab_bytes(zone), slot_size = size_class_slot_size(size_class);
  ASSERT(!slab->slots);
  slab->is_recycled = slab->slot_size != 0;
  slab->is_dirty = false;
  slab->reciprocal = ((uint64_t)1 << RECIPROCAL_BITS) / slot_size + 1;
  slab->slot_size = (uint32_t)slot_size;
  slab->first = (uint32_t)round_up(slot_size - size_class_capacity(size_class),
                                   size_class_alignment(size_class));
  slab->size_class = (uint8_t)size_class;
  __atomic_store_n(&slab->is_listed, true, __ATOMIC_RELAXED);

  const size_t slots = (bytes - slab->first) / slot_size, words = words_for(slots);
  slab->states = take_metadata(size_class, metadata_bytes(slots));
  slab->reusable = (uint64_t *)(slab->states + words * WORD_SLOTS);
  slab->slot_info = slab->reusable + words;
  bytes_fill(slab->states + slots, FAMILY_MALLOC, words * WORD_SLOTS - slots);
  for (size_t word = 0; word < words; word++)
    slab->reusable[word] = slab_free_slots(slab, word);
  footprint += bytes + metadata_bytes(slots);

  /* The count of slots is set last. A leak check may stop this thread at any point, and another
   * thread may look up a stale pointer, and both trust the other fields once it is not 0. */
  __atomic_store_n(&slab->slots, (uint16_t)slots, __ATOMIC_RELEASE);
  return slab;
}

void slab_destroy(struct slab *slab) {
  struct zone *zone = zone_for(slab->size_class);
  const size_t bytes = slab_bytes(zone);
  footprint -= bytes + metadata_bytes(slab->slots);
  slab->slots = 0;
  SIGNAL_FENCE();
  *(void **)slab->states = spare_metadata[slab->size_class];
  spare_metadata[slab->size_class] = slab->states;

  slab->is_dirty = dirty_bytes + bytes <= MAX_DIRTY_BYTES;
  if (slab->is_dirty) {
    dirty_bytes += bytes;
  } else { /* The poison stays, so an access by a stale pointer is still caught. */
    pages_clear(slab_begin(slab), bytes);
    registry_forget(slab_begin(slab), bytes);
    slots_forget(slab_begin(slab), bytes);
  }
  struct slab **list = slab->is_dirty ? &zone->dirty : &zone->clean;
  slab->next = *list;
  *list = slab;
}

/* Other threads store to the states meanwhile. The reads pair with the release in cache_free. */
uint64_t slab_free_slots(const struct slab *slab, size_t word) {
  return cpu_zero_bytes_acquire(slab->states + word * WORD_SLOTS);
}

bool slab_find(uintptr_t address, struct block *block) {
  const struct slab *slab = slab_of(address);
  const size_t slot = ((address & (slab_bytes_at(address) - 1)) - slab->first) * slab->reciprocal >>
                      RECIPROCAL_BITS;
  if (address - slab_begin(slab) < slab->first || slot >= slab->slots ||
      (!slab->states[slot] && !slab->slot_info[slot]))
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
