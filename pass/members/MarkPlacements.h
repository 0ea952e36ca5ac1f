// MarkPlacements.h: removes the marks from storage just before an object is built there.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Runs before the optimiser, on every function, even one that opts out of checks.
void markPlacements(Function &F, ClassInfo &Info);

} // namespace vptrsan
