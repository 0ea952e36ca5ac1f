/* entry/abi/destruction.c: what code in full mode calls to set and remove the marks on objects. */
#include "members/destroying.h"
#include "members/suspects.h"
#include "objects/classify.h"

/* These two are declared in abi.h without their calling convention. */
EXPORT KEEPS_REGISTERS void destruction_unmark(void *object,
                                               size_t size) __asm__("__vptrsan_unmark");
EXPORT KEEPS_REGISTERS void
destruction_note_downcast(const void *object,
                          const struct vptrsan_site *site) __asm__("__vptrsan_note_downcast");

/* An operator new may return null, and may be asked for an absurd size. */
static bool is_plausible(const void *object, size_t size) {
  return object && (uintptr_t)object < ADDRESS_LIMIT && size < ADDRESS_LIMIT - (uintptr_t)object;
}

uint64_t __vptrsan_place(void *object, size_t size, uint64_t callers) {
  if (unlikely(!is_plausible(object, size)))
    return callers;
  placements_add((uintptr_t)object, size,
                 depot_capture_on((uintptr_t)object, THIS_FRAME(), &callers, EVENT_PLACE, 0));
  marks_clear_if_any((uintptr_t)object, size);
  return callers;
}

KEEPS_REGISTERS void destruction_unmark(void *object, size_t size) {
  /* A destructor may have given its storage away, and then the shadow must not be rewritten. */
  if (likely(is_plausible(object, size)))
    marks_clear_if_any((uintptr_t)object, size);
}

void __vptrsan_destruction_begins(void *object, size_t size) {
  placements_begin_destruction((uintptr_t)object, size);
}

static NOINLINE uint64_t mark_without_vptr(void *object, const struct vptrsan_class *c,
                                           unsigned how, uint64_t callers) {
  const uintptr_t at = (uintptr_t)object;
  if (likely(object))
    destroying_mark(at, c, how,
                    depot_capture_on(at, THIS_FRAME(), &callers, EVENT_MARK,
                                     destroying_tag(at, classes_number(c))));
  return callers;
}

uint64_t __vptrsan_mark_destroyed(void *object, const struct vptrsan_class *c, unsigned how,
                                  uint64_t callers) {
  if (c)
    TAIL_CALL mark_without_vptr(object, c, how, callers);
  destroying_mark_polymorphic((uintptr_t)object, how);
  return callers;
}

void __vptrsan_amend_mark(void *object, unsigned how) {
  if (object)
    marks_amend((uintptr_t)object, how);
}

KEEPS_REGISTERS void destruction_note_downcast(const void *object,
                                               const struct vptrsan_site *site) {
  if (classify_is_wrong_downcast((uintptr_t)object, site))
    suspects_mark_downcast((uintptr_t)object, site_expected(site), (size_t)site->slot,
                           THIS_FRAME());
}
