// MarkDestructions.h: marks the objects that are destroyed while their storage lives on.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Marks the objects that an explicit call of a destructor ends, and the members that a destructor
// ends. It runs before the optimiser, and removes all the notes that only these steps read.
void markDestructions(Module &M, ClassInfo &Info);
// Marks the objects that go to their class's operator delete. It runs after trackLifetimes.
void markDeletions(Function &F, ClassInfo &Info);

} // namespace vptrsan
