// PrepareFunctions.h: keeps the optimiser from hiding errors, or from making up accesses.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Decides whether the function is checked, and sets its attributes. It is the first step.
void prepareFunction(Function &F);
// Removes from an allocation or release function the attributes that would let the optimiser delete
// an error. It must run after the LLVM pass that infers them.
void hideAllocator(Function &F);
// Undoes, after the optimiser, what prepareFunction did for the optimiser's sake.
void finishFunction(Function &F);

} // namespace vptrsan
