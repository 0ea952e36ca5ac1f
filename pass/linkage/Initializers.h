// Initializers.h: tells the runtime when the dynamic initializer of a global variable begins.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Reads and removes the clang plugin's annotations, and adds the calls.
void announceInitializers(Module &M, ClassInfo &Info);
// Returns the enum vptrsan_global_flag that announceInitializers has found for the variable.
unsigned initializerFlagsOf(const GlobalVariable &G);
// Returns whether an access may find the variable poisoned, because its initializer has not begun.
bool mayAwaitInitializer(const GlobalVariable &G);

} // namespace vptrsan
