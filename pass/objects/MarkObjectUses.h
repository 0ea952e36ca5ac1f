// MarkObjectUses.h: marks each use that FindObjectUses.cpp recognizes.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Runs before the optimiser. lowerObjectChecks turns the markers into checks after it.
void markObjectUses(Function &F, ClassInfo &Info);

} // namespace vptrsan
