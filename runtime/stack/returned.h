/* stack/returned.h: proves a use after return on the real stack. Any thread may call in. */
#pragma once
#include "stack/frame_header.h"

/* Returns whether it is certain that no live variable is at `address`, which a returned frame has
 * poisoned. That holds below the stack pointer, and in the frame of an instrumented function, whose
 * own variables would have cleared the poison. `entry` is the frame of the runtime's entry point.
 */
bool returned_holds_no_variable(uintptr_t address, const struct frame_record *entry);
