// TailCalls.h: a tail call takes its caller's frame out of every stack that a report prints.
// Optimised programs may rely on tail calls to run in constant stack, so only calls that end a
// chain lose them.
#pragma once
#include "Compat.h"

namespace llvm {
class TargetLibraryInfo;
} // namespace llvm

namespace vptrsan {

class ClassInfo;

// Before the optimiser: makes ordinary calls of those that construct, destroy or delete an object.
void keepCallersOfObjectEvents(Function &F, ClassInfo &Info);
// After it: makes ordinary calls of those to the runtime, and to the library functions it replaces.
void keepCallersOfRuntime(Function &F, const TargetLibraryInfo &Library);

// Returns the instructions before which the function's frame ends: returns, resumed unwinds and
// tail calls. It gives each tail call a return of its own, so that no path passes two of them.
SmallVector<Instruction *> isolateExits(Function &F);

} // namespace vptrsan
