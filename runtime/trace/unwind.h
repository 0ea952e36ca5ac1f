/* trace/unwind.h: walks the current stack, and gives return addresses, innermost first. */
#pragma once
#include "base/compiler.h"

/* The next frame out, or null where the chain ends or stops making sense. Never faults. */
const struct frame_record *unwind_step(const struct frame_record *link) CORE_API(unwind_step);
/* For pages that may become unreadable, and may have been a fiber's stack. */
void unwind_forget(uintptr_t begin, size_t size) CORE_API(unwind_forget);
/* By frame pointers: quick, but blind to code that keeps none. */
size_t unwind_by_frame_pointers(const struct frame_record *frame, uintptr_t *frames,
                                size_t capacity);
/* By the unwind tables, starting at the frame that will resume at `pc`. It can fault on a damaged
 * stack, so it counts in `*depth` as it goes. */
void unwind_by_tables(uintptr_t pc, uintptr_t *frames, size_t capacity, volatile size_t *depth);
/* The start of the function that a return address is in, or 0. */
uintptr_t unwind_function_of(uintptr_t return_address) CORE_API(unwind_function_of);
