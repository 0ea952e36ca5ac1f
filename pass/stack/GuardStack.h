// GuardStack.h: moves the locals that FindLocals.cpp chose into frames with redzones.
#pragma once
#include "stack/FindLocals.h"

namespace vptrsan {

// Replaces the allocas in `Variables`, so every other step that uses those must have run before.
void guardStack(Function &F, const Locals &Variables);

} // namespace vptrsan
