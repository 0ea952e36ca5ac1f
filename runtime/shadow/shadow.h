/* shadow/shadow.h: reads and writes the shadow, in which one byte says how 8 bytes of memory may be
 * used. abi.h defines the values.
 * Only the heap library maps the shadow, so the core library must test shadow_is_mapped first.
 * There are no locks: a shadow byte belongs to whoever owns the memory that it describes. */
#pragma once
#include "arch/bytes.h"
#include "base/bits.h"
#include "vptrsan/abi.h"

#define GRANULE ((size_t)VPTRSAN_GRANULE)
#define ADDRESS_LIMIT ((uintptr_t)1 << CPU_ADDRESS_BITS)

/* These masks select the shadow bits that send a read, or a write, to the slow path. */
enum {
  SHADOW_FOR_READ = 0xff & ~(VPTRSAN_SHADOW_FLAGS | VPTRSAN_SHADOW_MARKED),
  SHADOW_FOR_WRITE = 0xff,
  /* These bits are set only in a granule that is not wholly addressable. */
  SHADOW_FORBIDS = SHADOW_FOR_READ & ~VPTRSAN_SHADOW_GENERATION
};

/* Returns a shadow byte without its flags: poison, or the count of addressable bytes. */
ALWAYS_INLINE uint8_t shadow_code(uint8_t byte) {
  return byte & (byte & VPTRSAN_SHADOW_POISON ? SHADOW_FOR_READ : SHADOW_FORBIDS);
}

extern bool shadow_is_mapped CORE_API(shadow_is_mapped);
/* This is set once the program has annotated a container of its own. */
extern bool shadow_has_annotations CORE_API(shadow_has_annotations);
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

/* Returns the first of `count` shadow bytes that has a bit of `mask`, or null. */
const uint8_t *shadow_scan(const uint8_t *shadow, size_t count, uint8_t mask) CORE_API(shadow_scan);

/* Returns the bits of `mask` in the eight shadow bytes from `shadow` on. */
ALWAYS_INLINE uint64_t shadow_bits_of_eight(const uint8_t *shadow, uint8_t mask) {
  return *(const loose_u64 *)shadow & repeated(mask);
}

/* Works like shadow_scan, but is faster if that byte is among the first eight. */
ALWAYS_INLINE const uint8_t *shadow_scan_near(const uint8_t *shadow, size_t count, uint8_t mask) {
  const uint64_t hits = shadow_bits_of_eight(shadow, mask);
  if (!hits)
    return count > 8 ? shadow_scan(shadow + 8, count - 8, mask) : NULL;
  const size_t at = (size_t)__builtin_ctzl(hits) / 8;
  return at < count ? shadow + at : NULL;
}

KEEPS_REGISTERS bool shadow_is_clean_at_length(uintptr_t address, size_t size, uint8_t mask)
    CORE_API(shadow_is_clean_at_length);

/* A span holds the masks with which one 8-byte load tests the shadow of a short range. There is one
 * span for each distance from the start of the range's first granule to its last byte. */
struct shadow_span {
  uint64_t for_read, for_write; /* The bits that must be clear. */
  uint64_t count;               /* The bits that count the last granule's addressable bytes. */
  uint64_t last;                /* The last byte's offset in that granule, shifted to those bits. */
};
#define STOPS(whole) ((UINT64_MAX >> 8 * (7 - (whole))) & ~((uint64_t)7 << 8 * (whole)))
#define SPAN(whole, last)                                                                          \
  {STOPS(whole) & SHADOW_FOR_READ * (UINT64_MAX / 0xff), STOPS(whole), (uint64_t)7 << 8 * (whole), \
   (uint64_t)(last) << 8 * (whole)}
#define SPANS(w)                                                                                   \
  SPAN(w, 0), SPAN(w, 1), SPAN(w, 2), SPAN(w, 3), SPAN(w, 4), SPAN(w, 5), SPAN(w, 6), SPAN(w, 7)

/* Returns whether the whole range is addressable and its shadow has no bit of `mask`. Whether a
 * string ends in a partial granule is unpredictable, so the last granule is tested without a
 * branch: subtracting one from its count turns 0 into 7, and gives the last addressable offset. */
ALWAYS_INLINE bool shadow_is_clean(uintptr_t address, size_t size, uint8_t mask) {
  static const struct shadow_span spans[] CACHE_ALIGNED = {SPANS(0), SPANS(1), SPANS(2), SPANS(3),
                                                           SPANS(4), SPANS(5), SPANS(6), SPANS(7)};
  if (unlikely(size - 1 >= 7 * GRANULE))
    return !size || shadow_is_clean_at_length(address, size, mask);
  const struct shadow_span *span = &spans[address % GRANULE + size - 1];
  const uint64_t codes = *(const loose_u64 *)shadow_of(address);
  const uint64_t stops =
      mask == SHADOW_FOR_READ ? span->for_read : span->for_write & repeated(mask);
  return likely(!(codes & stops)) && likely(((codes + span->count) & span->count) >= span->last);
}
#undef SPANS
#undef SPAN
#undef STOPS

/* Returns the first byte of a range that may not be read, or 0. */
uintptr_t shadow_first_bad(uintptr_t address, size_t size) CORE_API(shadow_first_bad);

/* For both of these, `address` must start a granule. shadow_fill rounds the size up to whole
 * granules. shadow_allow makes exactly `size` bytes addressable. */
void shadow_fill(uintptr_t address, size_t size, uint8_t code) CORE_API(shadow_fill);
void shadow_allow(uintptr_t address, size_t size) CORE_API(shadow_allow);

static inline bool shadow_is_programs_poison(uint8_t code) {
  return code == VPTRSAN_SHADOW_POOL_RELEASED || code == VPTRSAN_SHADOW_USER_POISON ||
         code == VPTRSAN_SHADOW_CONTAINER;
}

/* These set and lift the program's own poison, on a range with any alignment. A shadow byte can
 * forbid only the end of its granule, so the first may cover fewer bytes than it is asked to, and
 * the second more. Neither changes the runtime's own poison, except that the second opens a
 * container's spare capacity. */
void shadow_poison(uintptr_t address, size_t size, uint8_t code) CORE_API(shadow_poison);
void shadow_unpoison(uintptr_t address, size_t size) CORE_API(shadow_unpoison);
