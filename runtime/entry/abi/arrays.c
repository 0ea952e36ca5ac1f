/* entry/abi/arrays.c: what instrumented code calls for arrays of known size, and for array cookies.
 */
#include "check/arrays.h"
#include "entry/linux/libc/checked.h"
#include "heap/heap.h"

/* A trampoline in accesses.S calls this function, and keeps the program's registers. */
void arrays_leave(uintptr_t array, const struct vptrsan_array_site *site, int64_t offset,
                  const struct frame_record *frame);

void arrays_leave(uintptr_t array, const struct vptrsan_array_site *site, int64_t offset,
                  const struct frame_record *frame) {
  arrays_report_index(array, site, offset, frame);
}

/* Returns the number of elements from `string` to the array's end, or 0 if it is outside. */
static size_t room_at(const void *string, const void *array,
                      const struct vptrsan_array_site *site) {
  const size_t offset = (uintptr_t)string - (uintptr_t)array;
  return offset < site->size ? (site->size - offset) / site->element_size : 0;
}

static size_t length_of(const void *string, size_t limit, const struct vptrsan_array_site *site) {
  return site->element_size == sizeof(wchar_t) ? checked_wide_length(string, limit)
                                               : checked_length(string, limit);
}

/* A reader that finds the terminator just after the array takes in no other member's bytes. Some
 * structs keep a zero there for that purpose. */
void __vptrsan_check_string(const void *array, const struct vptrsan_array_site *site,
                            const void *string) {
  const size_t room = room_at(string, array, site) + !site->is_write;
  if (!string || length_of(string, room, site) < room)
    return;
  const size_t length = length_of(string, NO_LIMIT, site);
  arrays_report_string((uintptr_t)array, site, (uintptr_t)string, (length + 1) * site->element_size,
                       THIS_FRAME());
}

void __vptrsan_check_padding(const void *array, const struct vptrsan_array_site *site,
                             const void *string, size_t count) {
  if (count > room_at(string, array, site))
    arrays_report_string((uintptr_t)array, site, (uintptr_t)string, count * site->element_size,
                         THIS_FRAME());
}

/* A replaced operator new[] may use the storage again without telling the runtime. */
void __vptrsan_guard_cookie(const void *cookie) {
  struct block block;
  if (heap_find((uintptr_t)cookie, &block) && (*block.state & STATE_FAMILY) == FAMILY_NEW_ARRAY)
    *shadow_of((uintptr_t)cookie) = VPTRSAN_SHADOW_ARRAY_COOKIE;
}

void __vptrsan_check_cookie(const void *cookie) {
  if (*shadow_of((uintptr_t)cookie) != VPTRSAN_SHADOW_ARRAY_COOKIE)
    access_read(cookie, sizeof(size_t), CALLER(NULL));
}
