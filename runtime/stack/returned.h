/* stack/returned.h: finds uses after return on the real stack. */
#pragma once
#include "stack/frame_header.h"

/* Whether it is certain that no live variable is at `address`, which a returned frame has poisoned.
 * That is so below the stack pointer, and in the frame of a function whose own variables would have
 * cleared the poison. `chain` is the frame of the runtime's entry point. */
bool returned_holds_no_variable(uintptr_t address, const struct frame_record *chain);
