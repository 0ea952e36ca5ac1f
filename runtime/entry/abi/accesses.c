/* entry/abi/accesses.c: the slow paths of instrumented loads and stores. */
#include "base/options.h"
#include "check/access.h"
#include "check/member_access.h"
#include "generations/pointers.h"
#include "members/marks.h"
#include "members/members.h"

/* The trampolines in accesses.S call these functions, and keep the program's registers. A `_fast`
 * one is tried first; it must not call libc, and it returns true if nothing is left to do. */
void access_load(uintptr_t address, uintptr_t unused, size_t size,
                 const struct frame_record *frame);
void access_store(uintptr_t address, uintptr_t unused, size_t size,
                  const struct frame_record *frame);
void access_store_copy(uintptr_t address, uintptr_t source, size_t size,
                       const struct frame_record *frame);
void access_member(uintptr_t address, const struct vptrsan_path *path, size_t size,
                   const struct frame_record *frame);

bool access_member_fast(uintptr_t address, const struct vptrsan_path *path, size_t size,
                        const struct frame_record *frame);
bool access_store_fast(uintptr_t address, uintptr_t unused, size_t size,
                       const struct frame_record *frame);
bool access_store_copy_fast(uintptr_t address, uintptr_t source, size_t size,
                            const struct frame_record *frame);

void access_load(uintptr_t address, uintptr_t unused, size_t size,
                 const struct frame_record *frame) {
  (void)unused;
  access_check_slow(address, size, false, 0, (struct caller){frame, NULL});
}

void access_store(uintptr_t address, uintptr_t unused, size_t size,
                  const struct frame_record *frame) {
  (void)unused;
  access_check_slow(address, size, true, 0, (struct caller){frame, NULL});
}

void access_store_copy(uintptr_t address, uintptr_t source, size_t size,
                       const struct frame_record *frame) {
  access_check_slow(address, size, true, source, (struct caller){frame, NULL});
}

/* A write to a live vptr is no error, since arenas and unions reuse storage. It is only recorded.
 */
bool access_store_copy_fast(uintptr_t address, uintptr_t source, size_t size,
                            const struct frame_record *frame) {
  if (slots_are_in_use)
    pointers_drop_generations(address, size);
  if (size == GRANULE && marks_overwrite_granule(address))
    return true;
  if (options.halt_on_vptr_write || !shadow_is_clean(address, size, SHADOW_FORBIDS))
    return false;
  access_note_write(address, size, source, frame);
  return true;
}

bool access_store_fast(uintptr_t address, uintptr_t unused, size_t size,
                       const struct frame_record *frame) {
  (void)unused;
  return access_store_copy_fast(address, 0, size, frame);
}

void access_member(uintptr_t address, const struct vptrsan_path *path, size_t size,
                   const struct frame_record *frame) {
  member_access_check((struct member_use){path, address, size}, frame);
}

bool access_member_fast(uintptr_t address, const struct vptrsan_path *path, size_t size,
                        const struct frame_record *frame) {
  const bool writes = path->flags & VPTRSAN_PATH_WRITES;
  if (slots_are_in_use)
    pointers_drop_generations(address, size);
  if ((writes && options.halt_on_vptr_write) || !shadow_is_clean(address, size, SHADOW_FORBIDS) ||
      members_classify((struct member_use){path, address, size}).state != MEMBER_USABLE)
    return false;
  if (writes)
    registry_overwrite(address, size, 0, frame);
  return true;
}

/* abi.h declares this function without its calling convention. */
EXPORT KEEPS_REGISTERS void access_call(const void *object, const struct vptrsan_path *path,
                                        size_t size) __asm__("__vptrsan_check_call");
KEEPS_REGISTERS void access_call(const void *object, const struct vptrsan_path *path, size_t size) {
  member_access_check_call((struct member_use){path, (uintptr_t)object, size}, THIS_FRAME());
}
