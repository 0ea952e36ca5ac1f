// WatchContainers.h: tells the runtime when the size of a standard container changes.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

void watchContainers(Module &M, ClassInfo &Info);
// Returns whether the function has VPTRSAN_FUNCTION_ANNOUNCES_GROWTH. watchContainers must have
// run.
bool announcesGrowth(const Function &F);

} // namespace vptrsan
