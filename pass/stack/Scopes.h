// Scopes.h: tells whether a local may be accessed after its scope has ended.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Returns whether some path leads from the end of the local's lifetime to one of `Accesses`,
// without passing a new start. That happens where the optimiser has traced a dangling pointer back
// to its variable.
bool mayFollowEndOfScope(const AllocaInst &Alloca, ArrayRef<const Instruction *> Accesses);

} // namespace vptrsan
