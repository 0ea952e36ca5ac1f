/* report/switches.h: AddressSanitizer's options that turn a check off. They filter the faults that
 * have been found, so no fast path has to test them. */
#pragma once
#include "report/fault.h"

/* Whether an option says that this fault, being of `kind`, is not to be reported. */
bool switches_turn_off(enum kind kind, const struct fault *fault);
