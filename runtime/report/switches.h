/* report/switches.h: applies the options of AddressSanitizer's that turn a check off. They filter
 * the faults that have already been found, so no fast path has to test them. It needs no lock. */
#pragma once
#include "report/fault.h"

/* Returns whether an option says not to report this fault, whose kind is `kind`. */
bool switches_turn_off(enum kind kind, const struct fault *fault);
