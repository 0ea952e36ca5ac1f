// CarryGenerations.h: checks each use of an object against the generation of its pointer, and sends
// generations along with the pointers that a function stores, passes and returns.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Runs after the optimiser, before locals get their guards and accesses their checks.
void carryGenerations(Function &F);

} // namespace vptrsan
