/* entry/core/vcall.c: the slow path of an object check, and calls that land on the tombstone.
 * vcall.S enters both with every register kept. */
#include "objects/callable.h"
#include "objects/fits.h"
#include "report/fault.h"

bool vcall_check_quickly(uintptr_t object, const struct vptrsan_site *site);
void vcall_check(uintptr_t object, const struct vptrsan_site *site, uintptr_t unused,
                 const struct frame_link *frame);
uintptr_t vcall_on_tombstone(uintptr_t first, uintptr_t second, uintptr_t slot,
                             const struct frame_link *frame);

/* KIND_COUNT if the address may be read. */
static enum kind judge(uintptr_t address, const struct frame_link *frame) {
  return memory_oracle.judge && shadow_is_poison(address) ? memory_oracle.judge(address, frame)
                                                          : KIND_COUNT;
}

/* Whether the tombstone's slot will get the call, and can pass it on. */
static bool reaches_tombstone(const struct verdict *verdict, const struct vptrsan_site *site) {
  return verdict->vptr == TOMBSTONE && site->use != VPTRSAN_USE_DOWNCAST &&
         (site->slot >= 0 || site->use == VPTRSAN_USE_MEMBER_POINTER);
}

static bool can_carry_on(const struct verdict *verdict, const struct vptrsan_site *site) {
  const bool is_direct_call =
      site->slot < 0 && (site->use == VPTRSAN_USE_CALL || site->use == VPTRSAN_USE_MEMBER);
  if (verdict->state == OBJECT_DESTROYED)
    return verdict->cell &&
           (reaches_tombstone(verdict, site) || (is_direct_call && !verdict->destroys));
  return verdict->state == OBJECT_MISFIT ||
         (verdict->state == OBJECT_POISONED && !verdict->destroys &&
          vtables_is_genuine(verdict->vptr));
}

/* `storage` is what is wrong with the object's memory, or KIND_COUNT. */
static void report_object(uintptr_t object, enum kind storage, const struct verdict *verdict,
                          const struct vptrsan_site *site, bool is_fatal,
                          const struct frame_link *frame) {
  report_fault(&(struct fault){.kind = storage,
                               .address = object,
                               .access = object,
                               .size = sizeof object,
                               .frame = frame,
                               .is_fatal = is_fatal,
                               .verdict = verdict,
                               .site = site});
}

/* Mostly, uninstrumented code has built, or the program has moved, one more object of a class that
 * is known to fit. */
bool vcall_check_quickly(uintptr_t object, const struct vptrsan_site *site) {
  if (shadow_is_poison(object))
    return false;
  const uintptr_t vptr = word_at(object);
  if (shadow_is_mapped && *shadow_of(object) == SHADOW_OVERRUN)
    return false;
  return fits_knows(vptr, site)
             ? registry_adopt_quickly(object, vptr, vptrsan_use_destroys(site->use))
             : callable_is_known(vptr, site);
}

/* A table that the program made may have been freed. The slot's load has no check of its own. */
static void check_slot(uintptr_t slot, const struct frame_link *frame) {
  const enum kind kind = judge(slot, frame);
  if (kind != KIND_COUNT)
    report_fault(&(struct fault){
        .kind = kind, .address = slot, .access = slot, .size = sizeof slot, .frame = frame});
}

void vcall_check(uintptr_t object, const struct vptrsan_site *site, uintptr_t unused,
                 const struct frame_link *frame) {
  (void)unused;
  const enum kind storage = judge(object, frame);
  const struct verdict verdict = classify_object(object, site, storage != KIND_COUNT, frame);
  if (verdict.state == OBJECT_USABLE) {
    if (!verdict.cell && site->slot >= 0)
      check_slot(callable_slot(verdict.vptr, site), frame);
    return;
  }
  report_object(object, storage, &verdict, site, !can_carry_on(&verdict, site), frame);
  if (reaches_tombstone(&verdict, site))
    this_thread.excused = object;
}

static void do_nothing(void) {}

/* `this` comes first, or after the address of a result. Returns the function to go on to. */
uintptr_t vcall_on_tombstone(uintptr_t first, uintptr_t second, uintptr_t slot,
                             const struct frame_link *frame) {
  const bool is_first = pages_are_readable(first) && word_at(first) == TOMBSTONE;
  const uintptr_t object = is_first || !pages_are_readable(second) ? first : second;
  const uint64_t cell = registry_get(object);
  const struct row *row = cell_row(cell);
  const struct verdict verdict = {.state = OBJECT_DESTROYED,
                                  .cell = cell,
                                  .vptr = TOMBSTONE,
                                  .destroys = cell && row->destructor_slot >= 0 &&
                                              slot - (size_t)row->destructor_slot < 2};
  const bool has_target =
      cell && !row->is_stale && pages_are_readable(row_vptr(row) + slot * sizeof slot);
  if (this_thread.excused != object)
    report_object(object, judge(object, frame), &verdict, NULL, !has_target, frame);
  this_thread.excused = 0;
  /* The call goes where it would have without the sanitizer, but a destructor never runs twice. */
  return has_target && !verdict.destroys ? word_at(row_vptr(row) + slot * sizeof slot)
                                         : (uintptr_t)do_nothing;
}
