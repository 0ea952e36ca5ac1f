/* check/access.h: checks a range of memory on an entry point's behalf. */
#pragma once
#include "report/fault.h"

/* Who is touching memory. */
struct caller {
  const struct frame_record *frame;
  const char *function; /* Null for the program's own instruction. */
};

/* While all instrumented code is in objects mode, libc's loads go unchecked like the program's own.
 * Its stores may damage an object, so they never do. */
extern __attribute__((visibility("hidden"))) bool access_skips_reads;

/* `source` is 0 unless the write is a copy. */
KEEPS_REGISTERS void access_check_slow(uintptr_t address, size_t size, bool is_write,
                                       uintptr_t source, struct caller caller);
KEEPS_REGISTERS void access_report_overlap(const void *to, const void *from, size_t size,
                                           struct caller caller);

/* Returns the kind of error that an access to `address` is, or KIND_NONE. It clears stale poison.
 */
enum kind access_classify(uintptr_t address, const struct frame_record *frame);
bool access_locate(uintptr_t address, const struct frame_record *frame, struct place *place);
/* Records a write that is no error on the vptrs and marks that it meets. It does not call libc. */
void access_note_write(uintptr_t address, size_t size, uintptr_t source,
                       const struct frame_record *frame);
/* Fills in the fault's place, and reports it. */
void access_report(struct fault *fault);

ALWAYS_INLINE void access_read(const void *from, size_t size, struct caller caller) {
  if (!access_skips_reads && unlikely(!shadow_is_clean((uintptr_t)from, size, SHADOW_FOR_READ)))
    access_check_slow((uintptr_t)from, size, false, 0, caller);
}

ALWAYS_INLINE void access_write(const void *to, size_t size, const void *source,
                                struct caller caller) {
  if (unlikely(!shadow_is_clean((uintptr_t)to, size, SHADOW_FOR_WRITE)))
    access_check_slow((uintptr_t)to, size, true, (uintptr_t)source, caller);
}

ALWAYS_INLINE void access_move(void *to, const void *from, size_t size, struct caller caller) {
  access_read(from, size, caller);
  access_write(to, size, from, caller);
}

/* Compilers copy a struct onto itself with memcpy, so that is let pass. */
ALWAYS_INLINE void access_copy(void *to, const void *from, size_t size, struct caller caller) {
  access_move(to, from, size, caller);
  const size_t distance = to > from ? (size_t)((char *)to - (const char *)from)
                                    : (size_t)((const char *)from - (char *)to);
  if (unlikely(distance < size) && distance)
    access_report_overlap(to, from, size, caller);
}
