// MarkObjectUses.h: puts a marker at each use of an object that FindObjectUses.cpp finds.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Runs before the optimiser. lowerObjectChecks turns the markers into checks after it.
void markObjectUses(Function &F, ClassInfo &Info);

} // namespace vptrsan
