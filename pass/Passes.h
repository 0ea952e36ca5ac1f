// Passes.h: the steps of instrumentation. Plugin.cpp alone knows their order.
#pragma once
#include "Compat.h"

namespace vptrsan {

class ClassInfo;
class TableWriter;
struct Locals;
using CallSet = DenseSet<const Instruction *>;

// Before the optimiser, while clang's shapes are intact.

// Returns whether the function is to be checked. Lifetimes are tracked in every function.
bool prepareFunction(Function &F);
void markObjectUses(Function &F, ClassInfo &Info, bool IsChecked);
void trackLifetimes(Function &F, ClassInfo &Info);
void translateDistances(Function &F);
void bypassPools(Function &F, ClassInfo &Info);

// Between the optimiser's passes.

// Takes from an allocator's function the attributes by which the optimiser would remove errors.
// It must follow the pass that infers them.
void hideAllocator(Function &F);
// Drops the markers of locals that nobody else can reach, so that they can live in registers.
bool pruneLocalMarkers(Function &F);

// After the optimiser.

// Undoes what prepareFunction did for the optimiser's sake.
void finishFunction(Function &F);
bool isChecked(const Function &F);
// Gives each of them a return of its own, so that its frame can end before it.
CallSet isolateEndlessTailCalls(Module &M);
void pruneRepeatedMarkers(Function &F);
void shareStackWalks(Function &F);
void checkAccesses(Function &F, const Locals &Variables);
void lowerObjectChecks(Function &F);
void guardStack(Function &F, const Locals &Variables, const CallSet &Endless);
void limitTailCalls(Function &F, const CallSet &Endless);
void describeVtables(Module &M, TableWriter &Tables);
void describeStaticObjects(Module &M, TableWriter &Tables);
void guardGlobals(Module &M, TableWriter &Tables);

} // namespace vptrsan
