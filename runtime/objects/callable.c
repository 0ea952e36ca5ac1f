/* objects/callable.c: decides whether a call may go through a table that is no C++ vtable. */
#include "objects/callable.h"
#include "os/modules.h"
#include "os/pages.h"
#include "shadow/shadow.h"

/* Asking the kernel takes microseconds, so these sets remember the slots that were readable and the
 * targets that were code. Each entry is a single word, so they need no lock. */
enum { SET_BITS = 10 };
typedef uintptr_t address_set[1 << SET_BITS];
static address_set readable_slots, code_targets;

static uintptr_t *place_in(address_set set, uintptr_t address) {
  return &set[address * HASH_MULTIPLIER >> (64 - SET_BITS)];
}

static bool holds(address_set set, uintptr_t address) {
  return address && *place_in(set, address) == address;
}

static bool has_slot(const struct vptrsan_site *site) {
  return site->slot >= 0 && site->use != VPTRSAN_USE_DOWNCAST;
}

uintptr_t callable_slot(uintptr_t vptr, const struct vptrsan_site *site) {
  return vptr + (has_slot(site) ? (size_t)site->slot * sizeof vptr : 0);
}

bool callable_is_known(uintptr_t vptr, const struct vptrsan_site *site) {
  const uintptr_t slot = callable_slot(vptr, site);
  return holds(readable_slots, slot) && !shadow_is_poison(slot) &&
         holds(code_targets, word_at(slot));
}

bool callable_is_usable(uintptr_t vptr, const struct vptrsan_site *site) {
  const uintptr_t slot = callable_slot(vptr, site);
  if (!has_slot(site) && vtables_has_header(vptr))
    return true;
  if (vptr % sizeof vptr || !pages_are_readable(slot))
    return false;
  const uintptr_t target = word_at(slot);
  if (!modules_is_code(target))
    return false;
  /* A slot inside a module is not remembered. It may also belong to a real vtable, whose objects
   * must keep their checks. */
  if (!modules_segment_flags(slot)) {
    *place_in(readable_slots, slot) = slot;
    *place_in(code_targets, target) = target;
  }
  return true;
}
