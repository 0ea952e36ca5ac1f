/* entry/abi/object_checks.c: handles the slow path of an object check, and the calls that land on
 * the tombstone. The trampolines in object_checks.S save the program's registers and call these
 * functions. */
#include "entry/abi/faults.h"
#include "objects/callable.h"
#include "objects/type_cache.h"

bool object_checks_fast(uintptr_t object, const struct vptrsan_site *site);
void object_checks_classify(uintptr_t object, const struct vptrsan_site *site, uintptr_t unused,
                            const struct frame_record *frame);
uintptr_t object_checks_on_tombstone(uintptr_t first, uintptr_t second, uintptr_t slot,
                                     const struct frame_record *frame);

/* Returns whether the use goes on to call a slot of the tombstone, which can forward the call. */
static bool reaches_tombstone(const struct verdict *verdict, const struct vptrsan_site *site) {
  return verdict->vptr == TOMBSTONE && site->use != VPTRSAN_USE_DOWNCAST &&
         (site->slot >= 0 || site->use == VPTRSAN_USE_MEMBER_POINTER);
}

static bool can_carry_on(const struct verdict *verdict, const struct vptrsan_site *site) {
  const bool is_direct_call =
      site->slot < 0 && (site->use == VPTRSAN_USE_CALL || site->use == VPTRSAN_USE_MEMBER);
  if (verdict->state == OBJECT_DESTROYED)
    return verdict->record &&
           (reaches_tombstone(verdict, site) || (is_direct_call && !verdict->destroys));
  return verdict->state == OBJECT_TYPE_MISMATCH ||
         (verdict->state == OBJECT_POISONED && !verdict->destroys &&
          vtables_is_valid_vptr(verdict->vptr));
}

/* Reports a bad use of an object. `storage` is what is wrong with its memory, or KIND_NONE. */
static void report_object(uintptr_t object, enum kind storage, const struct verdict *verdict,
                          const struct vptrsan_site *site, bool is_fatal,
                          const struct frame_record *frame) {
  faults_report(&(struct fault){.kind = storage,
                                .address = object,
                                .access = object,
                                .size = sizeof object,
                                .frame = frame,
                                .is_fatal = is_fatal,
                                .verdict = verdict,
                                .site = site});
}

/* Handles the common reason for a failed inline check, and returns whether it did. Uninstrumented
 * code has constructed, or the program has moved, one more object whose vptr is in the type-check
 * cache. */
bool object_checks_fast(uintptr_t object, const struct vptrsan_site *site) {
  if (shadow_is_poison(object))
    return false;
  const uintptr_t vptr = word_at(object);
  if (type_cache_has(vptr, site))
    return registry_adopt_fast(object, vptr, vptrsan_use_destroys(site->use));
  return !(shadow_is_mapped && *shadow_of(object) == SHADOW_OVERRUN) &&
         callable_is_known(vptr, site);
}

/* Checks the slot of a table that the program made itself. Such a table may have been freed, and
 * the load of the slot has no check of its own. */
static void check_slot(uintptr_t slot, const struct frame_record *frame) {
  const enum kind kind = faults_classify(slot, frame);
  if (kind != KIND_NONE)
    faults_report(&(struct fault){
        .kind = kind, .address = slot, .access = slot, .size = sizeof slot, .frame = frame});
}

void object_checks_classify(uintptr_t object, const struct vptrsan_site *site, uintptr_t unused,
                            const struct frame_record *frame) {
  (void)unused;
  const enum kind storage = faults_classify(object, frame);
  const struct verdict verdict = classify_object(object, site, storage != KIND_NONE, frame);
  if (verdict.state == OBJECT_USABLE) {
    if (!verdict.record && site->slot >= 0)
      check_slot(callable_slot(verdict.vptr, site), frame);
    return;
  }
  report_object(object, storage, &verdict, site, !can_carry_on(&verdict, site), frame);
  if (reaches_tombstone(&verdict, site))
    this_thread.excused = object;
}

static void do_nothing(void) {}

/* Reports a call that has landed on the tombstone, and returns the function to continue in. `first`
 * and `second` are the call's first two arguments. `this` is the first, unless the address of a
 * result precedes it. */
uintptr_t object_checks_on_tombstone(uintptr_t first, uintptr_t second, uintptr_t slot,
                                     const struct frame_record *frame) {
  const bool is_first = pages_are_readable(first) && word_at(first) == TOMBSTONE;
  const uintptr_t object = is_first || !pages_are_readable(second) ? first : second;
  const uint64_t record = registry_get(object);
  const struct vtable_record *vtable = record_vtable(record);
  const struct verdict verdict = {.state = OBJECT_DESTROYED,
                                  .record = record,
                                  .vptr = TOMBSTONE,
                                  .destroys = record && vtable->destructor_slot >= 0 &&
                                              slot - (size_t)vtable->destructor_slot < 2};
  const bool has_target =
      record && !vtable->is_stale && pages_are_readable(vtable_vptr(vtable) + slot * sizeof slot);
  if (this_thread.excused != object)
    report_object(object, faults_classify(object, frame), &verdict, NULL, !has_target, frame);
  this_thread.excused = 0;
  /* The call goes where it would have without the sanitizer, but a destructor never runs twice. */
  return has_target && !verdict.destroys ? word_at(vtable_vptr(vtable) + slot * sizeof slot)
                                         : (uintptr_t)do_nothing;
}
