/* containers/spare_capacity.h: judges an access to the part of a standard container's storage that
 * holds no element. containers/changes.h poisons that part.
 *
 * Uninstrumented code changes containers too, so this poison is only a hint. The start of the
 * block's redzone names the container, and an access that meets the poison is an error only if that
 * container's real size says so. There are no locks: the poison belongs to whoever may change the
 * container, and readers only ever lift it. */
#pragma once
#include "base/compiler.h"

/* An access that ends at `end` has met poison at `address`. If that is spare capacity, and the
 * access may be the container's own growth, this lifts the poison and returns true. */
bool spare_capacity_admit_growth(uintptr_t address, uintptr_t end,
                                 const struct frame_record *frame);
/* Returns whether `address` is in a block that a standard container has had. */
bool spare_capacity_has_owner(uintptr_t address);
/* Returns whether an access to the spare capacity at `address` is an error. If it is not, this
 * lifts the poison there. */
bool spare_capacity_confirm(uintptr_t address, const struct frame_record *frame);
