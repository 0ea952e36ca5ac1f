// PlanFrames.h: divides a function's guarded locals into frames, and finds where each must begin.
#pragma once
#include "stack/FindLocals.h"

namespace vptrsan {

// A frame costs nothing on the paths that never need it, such as those around an error message.
struct FramePlan {
  BasicBlock *Start; // Comes before every use of the variables, and runs at most once in a call.
  SmallVector<const Local *> Variables;
};

SmallVector<FramePlan> planFrames(Function &F, const Locals &Variables);

} // namespace vptrsan
