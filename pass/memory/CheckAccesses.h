// CheckAccesses.h: emits the shadow check for each group of accesses.
#pragma once
#include "stack/FindLocals.h"

namespace vptrsan {

// Runs after the optimiser, and before guardStack replaces the locals.
void checkAccesses(Function &F, const Locals &Variables);

} // namespace vptrsan
