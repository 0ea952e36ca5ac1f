// MergeAccesses.h: groups neighbouring accesses, and drops those that are already checked.
#pragma once
#include "memory/FindAccesses.h"

namespace vptrsan {

// A group holds accesses from one base pointer that are sure to run together, in their order. One
// inline check covers them all.
using AccessGroup = SmallVector<Access, 2>;

// Returns the function's accesses, without those that repeat a check whose answer cannot have
// changed.
SmallVector<AccessGroup, 0> mergeAccesses(Function &F, const Locals &Variables);

} // namespace vptrsan
