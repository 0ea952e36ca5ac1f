// CallChecks.h: marks the calls of member functions whose own accesses cannot be checked.
#pragma once
#include "emit/Paths.h"

namespace vptrsan {

// Puts a CheckCall marker before the call. `Bytes` are those of the call's path.
void markCallCheck(CallBase &Call, Value *Object, StringRef Bytes);

// Leaves the path on a call that needs the marker only if the optimiser does not inline it.
void attachCallPath(CallBase &Call, const Path &Named);
// Runs after the optimiser, and marks those calls that are left.
void markRemainingCalls(Function &F);

} // namespace vptrsan
