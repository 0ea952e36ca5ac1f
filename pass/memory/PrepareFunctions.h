// PrepareFunctions.h: keeps the optimiser from hiding errors, or from making up accesses.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Decides whether the function is checked, and sets its attributes. It is the first step.
void prepareFunction(Function &F);
// Takes from an allocator's function the attributes by which the optimiser would remove errors. It
// must follow the pass that infers them.
void hideAllocator(Function &F);
// Undoes, after the optimiser, what prepareFunction did for the optimiser's sake.
void finishFunction(Function &F);

} // namespace vptrsan
