/* shadow/shadow.h: one byte that says how each 8 bytes may be used; abi.h has the codes.
 * The heap library maps it. The core library asks shadow_is_mapped first. */
#pragma once
#include "arch/bytes.h"
#include "base/bits.h"
#include "vptrsan/abi.h"

#define GRANULE ((size_t)VPTRSAN_GRANULE)
#define ADDRESS_LIMIT ((uintptr_t)1 << 47)

/* The shadow bits that stop an access. */
enum {
  SHADOW_FOR_READ = 0xff & ~(VPTRSAN_SHADOW_FLAGS | VPTRSAN_SHADOW_MARKED),
  SHADOW_FOR_WRITE = 0xff
};

extern bool shadow_is_mapped CORE_API(shadow_is_mapped);
void shadow_map(void) CORE_API(shadow_map);

ALWAYS_INLINE uint8_t *shadow_of(uintptr_t address) {
  return (uint8_t *)((address >> VPTRSAN_SHADOW_SCALE) + VPTRSAN_SHADOW_OFFSET);
}

ALWAYS_INLINE uintptr_t shadow_address(const uint8_t *shadow) {
  return ((uintptr_t)shadow - VPTRSAN_SHADOW_OFFSET) << VPTRSAN_SHADOW_SCALE;
}

ALWAYS_INLINE bool shadow_is_poison(uintptr_t address) {
  return shadow_is_mapped && *shadow_of(address) & VPTRSAN_SHADOW_POISON;
}

/* The first of `count` shadow bytes that has a bit of `mask`, or null. */
const uint8_t *shadow_scan(const uint8_t *shadow, size_t count, uint8_t mask) CORE_API(shadow_scan);

KEEPS_REGISTERS bool shadow_is_clean_at_length(uintptr_t address, size_t size, uint8_t mask)
    CORE_API(shadow_is_clean_at_length);

/* How to test the 8 shadow bytes of a range, by how far its last byte is from its first granule. */
struct shadow_span {
  uint64_t for_read, for_write; /* The bits that must be clear. */
  uint64_t count;               /* The bits of the last granule's count of usable bytes. */
  uint64_t last;                /* In their place, the last byte's offset in that granule. */
};
#define STOPS(whole) ((UINT64_MAX >> 8 * (7 - (whole))) & ~((uint64_t)7 << 8 * (whole)))
#define SPAN(whole, last)                                                                          \
  {STOPS(whole) & SHADOW_FOR_READ * (UINT64_MAX / 0xff), STOPS(whole), (uint64_t)7 << 8 * (whole), \
   (uint64_t)(last) << 8 * (whole)}
#define SPANS(w)                                                                                   \
  SPAN(w, 0), SPAN(w, 1), SPAN(w, 2), SPAN(w, 3), SPAN(w, 4), SPAN(w, 5), SPAN(w, 6), SPAN(w, 7)

/* Whether no byte of a range has a reason to stop an access. Strings end in partial granules at
 * random, so the test of the last has no branch for them: less one, a count of 0 becomes 7. */
ALWAYS_INLINE bool shadow_is_clean(uintptr_t address, size_t size, uint8_t mask) {
  static const struct shadow_span spans[] CACHE_ALIGNED = {SPANS(0), SPANS(1), SPANS(2), SPANS(3),
                                                           SPANS(4), SPANS(5), SPANS(6), SPANS(7)};
  if (unlikely(size - 1 >= 7 * GRANULE))
    return !size || shadow_is_clean_at_length(address, size, mask);
  const struct shadow_span *span = &spans[address % GRANULE + size - 1];
  const uint64_t codes = *(const loose_u64 *)shadow_of(address);
  return likely(!(codes & (mask == SHADOW_FOR_WRITE ? span->for_write : span->for_read))) &&
         likely(((codes + span->count) & span->count) >= span->last);
}
#undef SPANS
#undef SPAN
#undef STOPS

/* The first byte of a range that may not be read, or 0. */
uintptr_t shadow_first_bad(uintptr_t address, size_t size) CORE_API(shadow_first_bad);

/* These start on a granule. The first rounds its size up; the second leaves a partial granule. */
void shadow_fill(uintptr_t address, size_t size, uint8_t code) CORE_API(shadow_fill);
void shadow_allow(uintptr_t address, size_t size) CORE_API(shadow_allow);

static inline bool shadow_is_programs_poison(uint8_t code) {
  return code == VPTRSAN_SHADOW_POOL_RELEASED || code == VPTRSAN_SHADOW_USER_POISON;
}

/* For the program's own poison, on any bytes. A granule can only hide its end, so the first may
 * cover less than it is asked to, and the second more. Neither disturbs the runtime's poison. */
void shadow_poison(uintptr_t address, size_t size, uint8_t code) CORE_API(shadow_poison);
void shadow_unpoison(uintptr_t address, size_t size) CORE_API(shadow_unpoison);
