/* check/access.h: checks a range of memory for an entry point, and reports an error in it.
 * Any thread may call in, once the shadow is mapped. A function that reports returns only if
 * report_fault does. */
#pragma once
#include "generations/slots.h"
#include "report/fault.h"

/* A caller says who is accessing the memory. */
struct caller {
  const struct frame_record *frame;
  const char *function; /* The libc function's name, or null for the program's own instruction. */
};

/* This is set while all instrumented code is in objects mode. The reads of libc's functions then go
 * unchecked, like the program's own. Their writes are always checked, because they may damage an
 * object. */
extern __attribute__((visibility("hidden"))) bool access_skips_reads;

/* The check of an index has reported the access that starts here, and the shadow check is still to
 * come. That one then stays quiet. */
extern __attribute__((visibility("hidden"))) THREAD_LOCAL uintptr_t access_already_reported;

/* Reports the first bad byte of a range, if there is one, and records a write on the vptrs that it
 * touches. `source` is 0 unless the write is a copy. */
KEEPS_REGISTERS void access_check_slow(uintptr_t address, size_t size, bool is_write,
                                       uintptr_t source, struct caller caller);
/* Does the same for both ranges of a copy, and carries the generations of pointers across. */
KEEPS_REGISTERS void access_move_slow(uintptr_t to, uintptr_t from, size_t size,
                                      struct caller caller);
KEEPS_REGISTERS void access_report_overlap(const void *to, const void *from, size_t size,
                                           struct caller caller);

/* Returns the kind of error that an access to `address` is, or KIND_NONE. It clears stale poison.
 */
enum kind access_classify(uintptr_t address, const struct frame_record *frame);
/* Finds the local, heap block or global nearest to `address`. `*place` must start as all zeroes.
 * Returns false if there is none. */
bool access_locate(uintptr_t address, const struct frame_record *frame, struct place *place);
/* Records a write that is no error on the vptrs and marks that it meets. It does not call libc. */
void access_note_write(uintptr_t address, size_t size, uintptr_t source,
                       const struct frame_record *frame);
/* Fills in the fault's place, and reports the fault. */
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
  if (unlikely((!access_skips_reads && !shadow_is_clean((uintptr_t)from, size, SHADOW_FOR_READ)) ||
               !shadow_is_clean((uintptr_t)to, size, SHADOW_FOR_WRITE) ||
               (size > SLOTS_LONGEST_IGNORED_COPY && slots_are_in_use)))
    access_move_slow((uintptr_t)to, (uintptr_t)from, size, caller);
}

/* Checks a copy whose ranges must not overlap. Equal addresses are allowed, because compilers use
 * memcpy to assign a struct to itself. */
ALWAYS_INLINE void access_copy(void *to, const void *from, size_t size, struct caller caller) {
  access_move(to, from, size, caller);
  const size_t distance = to > from ? (size_t)((char *)to - (const char *)from)
                                    : (size_t)((const char *)from - (char *)to);
  if (unlikely(distance < size) && distance)
    access_report_overlap(to, from, size, caller);
}
