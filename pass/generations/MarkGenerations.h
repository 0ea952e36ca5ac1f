// MarkGenerations.h: turns the clang plugin's notes on generations into markers.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Runs after the other steps before the optimiser, which look through notes but not through these
// markers.
void markGenerations(Function &F, ClassInfo &Info);
// Removes the markers on locals and globals, which have no generation and which the markers would
// keep in memory. Returns whether it has removed any.
bool pruneGenerationMarkers(Function &F);

} // namespace vptrsan
