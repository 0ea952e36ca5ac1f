// PlanFrames.h: divides a function's guarded locals into frames, and finds where each must begin.
#pragma once
#include "stack/FindLocals.h"

namespace vptrsan {

// A frame starts as late as it can, so that it costs nothing on the paths that never use it. A
// buffer for an error message is a typical case.
struct FramePlan {
  // This block dominates every use of the variables, and runs at most once in a call.
  BasicBlock *Start;
  SmallVector<const Local *> Variables;
};

// Returns plans that together hold each guarded local once. It does not change the function.
SmallVector<FramePlan> planFrames(Function &F, const Locals &Variables);

} // namespace vptrsan
