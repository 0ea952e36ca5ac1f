// BypassPools.h: lets the heap serve the calls of a class's own operator new and operator delete.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Runs before the optimiser. It does nothing without -fvptrsan-bypass-pools.
void bypassPools(Function &F, ClassInfo &Info);

} // namespace vptrsan
