// TailCalls.h: forbids the tail calls that would take a needed frame out of a report's stacks. An
// optimised program may rely on tail calls to run in constant stack space, so the pass forbids only
// calls that cannot be part of an unbounded chain.
#pragma once
#include "Compat.h"

namespace llvm {
class TargetLibraryInfo;
} // namespace llvm

namespace vptrsan {

class ClassInfo;

// Forbids tail calls to constructors, destructors and a class's operator delete. It runs before the
// optimiser.
void keepCallersOfObjectEvents(Function &F, ClassInfo &Info);
// Forbids tail calls to the runtime and to the library functions that it replaces. It runs after
// the optimiser.
void keepCallersOfRuntime(Function &F, const TargetLibraryInfo &Library);

// Returns the instructions before which the function's frame ends: returns, resumed unwinds and
// tail calls. It gives each tail call a return of its own, so that no path passes two of them.
SmallVector<Instruction *> isolateExits(Function &F);

} // namespace vptrsan
