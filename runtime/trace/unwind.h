/* trace/unwind.h: walks the current stack and gives its return addresses, innermost first. Any
 * thread or signal handler may call these. */
#pragma once
#include "base/compiler.h"

/* Returns the frame of the caller, or null where the chain of frame pointers ends or stops making
 * sense. It never faults. */
const struct frame_record *unwind_step(const struct frame_record *frame) CORE_API(unwind_step);
/* Forgets that these pages are readable. Call it before unmapping or protecting memory that may
 * have been a fiber's stack. */
void unwind_forget(uintptr_t begin, size_t size) CORE_API(unwind_forget);
/* Walks by frame pointers, through the first frame above `last`, and returns the depth. It is fast,
 * but it misses code that keeps none. */
size_t unwind_by_frame_pointers(const struct frame_record *frame, uintptr_t last, uintptr_t *frames,
                                size_t capacity);
/* Walks by the unwind tables, starting at the frame that will resume at `pc`. It can fault on a
 * damaged stack, so it updates `*depth` after each frame. */
void unwind_by_tables(uintptr_t pc, uintptr_t *frames, size_t capacity, volatile size_t *depth)
    CORE_API(unwind_by_tables);
/* Returns the start of the function that holds a return address, or 0. */
uintptr_t unwind_function_of(uintptr_t return_address) CORE_API(unwind_function_of);
