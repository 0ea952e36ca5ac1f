// LowerMarkTests.h: turns the markers that matter only where there is a mark into inline tests.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Runs after the accesses are checked, so that the loads that it adds get no checks of their own.
void lowerMarkTests(Function &F);

} // namespace vptrsan
