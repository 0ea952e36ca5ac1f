// CheckAccesses.h: emits the shadow check for each group of accesses.
#pragma once
#include "stack/FindLocals.h"

namespace vptrsan {

// Runs after the optimiser, and before guardStack.
void checkAccesses(Function &F, const Locals &Variables);

} // namespace vptrsan
