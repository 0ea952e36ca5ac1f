// PruneMarkers.h: removes the markers that inlining has shown to tell the runtime nothing.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Removes the markers of locals that no other code can reach, so that those can live in registers.
// It runs between the optimiser's passes, and returns whether it removed any.
bool pruneLocalMarkers(Function &F);
// Removes the markers that a later one on the same address makes redundant. It runs once, after the
// optimiser.
void pruneRepeatedMarkers(Function &F);

} // namespace vptrsan
