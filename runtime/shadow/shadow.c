/* shadow/shadow.c: maps, scans and writes the shadow. */
#include "shadow/shadow.h"
#include "os/pages.h"

/* From this many shadow bytes on, giving pages back to the kernel is faster than writing zeroes. */
#define CLEAR_BY_PAGES (64 * KB)

#define VECTOR_BYTES ((ptrdiff_t)sizeof(loose_u128))

bool shadow_is_mapped, shadow_has_annotations;
struct vptrsan_checks __vptrsan_checks;

void shadow_map(void) {
  if (shadow_is_mapped)
    return;
  /* The last page lets wide loads run past the shadow of the highest address. The kernel may put
   * libraries from a quarter of the address space on, where only wild addresses have their shadow.
   */
  const uintptr_t begin = round_down(VPTRSAN_SHADOW_OFFSET, PAGE_BYTES);
  const uintptr_t end =
      min_size(begin + ADDRESS_LIMIT / GRANULE + 2 * PAGE_BYTES, pages_address_limit() / 4);
  pages_reserve_at(begin, end - begin, "shadow memory");
  shadow_is_mapped = true;
  __vptrsan_checks.offset = VPTRSAN_SHADOW_OFFSET - (uintptr_t)&__vptrsan_checks.flags;
  __vptrsan_checks.mask = UINT64_MAX;
}

const uint8_t *shadow_scan(const uint8_t *shadow, size_t count, uint8_t mask) {
  const uint64_t wide_mask = repeated(mask);
  size_t at = 0;
  while (at + 64 <= count && !bytes_have_any(shadow + at, 64, mask))
    at += 64;
  for (; at < count; at += 8) {
    const uint64_t hits = *(const loose_u64 *)(shadow + at) & wide_mask;
    if (hits) {
      at += (size_t)__builtin_ctzl(hits) / 8;
      return at < count ? shadow + at : NULL;
    }
  }
  return NULL;
}

KEEPS_REGISTERS bool shadow_is_clean_at_length(uintptr_t address, size_t size, uint8_t mask) {
  const uintptr_t last = address + size - 1;
  if (size >= TB || last >= ADDRESS_LIMIT)
    return false;
  const uint8_t *first = shadow_of(address), *tail = shadow_of(last);
  /* The range has at least 7 whole granules, so these loads stay inside its shadow. They may
   * overlap each other. */
  uint64_t any = *(const loose_u32 *)first | *(const loose_u32 *)(tail - 4);
  if (tail - first >= 4 * VECTOR_BYTES) {
    for (; tail - first >= 2 * (ptrdiff_t)KB; first += KB) /* Stop early if the length is absurd. */
      if (bytes_have_any(first, KB, mask))
        return false;
    if (bytes_have_any(first, (size_t)(tail - first), mask))
      return false;
  } else if (tail - first > 2 * VECTOR_BYTES) {
    const loose_u128 *head = (const loose_u128 *)first, *end = (const loose_u128 *)tail;
    const loose_u128 wide = head[0] | head[1] | end[-2] | end[-1];
    any = wide[0] | wide[1];
  } else if (tail - first > VECTOR_BYTES) {
    const loose_u128 wide = *(const loose_u128 *)first | *(const loose_u128 *)(tail - VECTOR_BYTES);
    any = wide[0] | wide[1];
  } else if (tail - first > 8) {
    any = *(const loose_u64 *)first | *(const loose_u64 *)(tail - 8);
  }
  return !((any | (*tail & -GRANULE)) & repeated(mask)) &&
         (*tail - (size_t)1) % GRANULE >= last % GRANULE;
}

uintptr_t shadow_first_bad(uintptr_t address, size_t size) {
  if (!size || address >= ADDRESS_LIMIT)
    return 0;
  /* A negative length looks like a terabyte or more. Only its first gigabyte is scanned, since it
   * meets poison or unmapped memory long before that. */
  const uintptr_t end = min_size(address + (size >= TB ? GB : size), ADDRESS_LIMIT);
  const uint8_t *first = shadow_of(address);
  const uint8_t *hit = shadow_scan(first, (size_t)(shadow_of(end - 1) - first) + 1, SHADOW_FORBIDS);
  if (!hit)
    return 0;
  const uint8_t code = shadow_code(*hit);
  const uintptr_t bad = max_size(address, shadow_address(hit) + (code < GRANULE ? code : 0));
  return bad < end ? bad : 0;
}

void shadow_fill(uintptr_t address, size_t size, uint8_t code) {
  const size_t count = round_up(size, GRANULE) / GRANULE;
  if (!code && count >= CLEAR_BY_PAGES)
    pages_clear((uintptr_t)shadow_of(address), count);
  else
    bytes_fill(shadow_of(address), code, count);
}

void shadow_allow(uintptr_t address, size_t size) {
  shadow_fill(address, round_down(size, GRANULE), 0);
  if (size % GRANULE)
    *shadow_of(address + size) = size % GRANULE;
}

static size_t usable_bytes(uint8_t code) {
  code = shadow_code(code);
  return code & VPTRSAN_SHADOW_POISON ? 0 : code ? code : GRANULE;
}

/* Returns the shadow value of a granule after its bytes [from, to) get `poison`. If `poison` is 0,
 * those bytes are unpoisoned instead. */
static uint8_t changed_code(uint8_t code, size_t from, size_t to, uint8_t poison) {
  const size_t usable = usable_bytes(code);
  const bool opens_capacity = !poison && shadow_code(code) == VPTRSAN_SHADOW_SPARE_CAPACITY;
  if (!usable && !shadow_is_programs_poison(code) && !opens_capacity)
    return code;
  if (!poison)
    return to > usable ? to % GRANULE : code;
  if (to < usable || (from && from >= usable))
    return code;
  return from ? (uint8_t)from : poison;
}

static void change(uintptr_t address, size_t size, uint8_t poison) {
  const uintptr_t end = address + size;
  for (uintptr_t granule = round_down(address, GRANULE); size && granule < end;
       granule += GRANULE) {
    const size_t from = max_size(address, granule) - granule, to = min_size(end - granule, GRANULE);
    uint8_t *shadow = shadow_of(granule), code = *shadow;
    if (to - from == GRANULE) {
      *shadow = changed_code(code, from, to, poison);
      continue;
    }
    /* Another thread may own the granule's other bytes. */
    while (!__atomic_compare_exchange_n(shadow, &code, changed_code(code, from, to, poison), true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
  }
}

void shadow_poison(uintptr_t address, size_t size, uint8_t code) { change(address, size, code); }

void shadow_unpoison(uintptr_t address, size_t size) { change(address, size, 0); }
