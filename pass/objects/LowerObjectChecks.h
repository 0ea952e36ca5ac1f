// LowerObjectChecks.h: turns each Check marker into the inline check that abi.h describes.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Runs last, so that the loads that it adds get no checks of their own.
void lowerObjectChecks(Function &F);

} // namespace vptrsan
