// TrackLifetimes.h: marks where polymorphic objects begin, change class and end.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Runs before the optimiser, on every function, even one that opts out of checks.
void trackLifetimes(Function &F, ClassInfo &Info);

} // namespace vptrsan
