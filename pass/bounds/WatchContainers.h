// WatchContainers.h: tells the runtime when the size of a standard container changes.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

void watchContainers(Module &M, ClassInfo &Info);
// Puts an inline test before each call that closes a container and may have nothing to do.
void skipSettledContainers(Function &F);
// Returns whether the function has VPTRSAN_FUNCTION_ANNOUNCES_GROWTH. watchContainers must have
// run.
bool announcesGrowth(const Function &F);

} // namespace vptrsan
