// Passes.h: the steps of instrumentation. Plugin.cpp alone knows their order.
#pragma once
#include "Compat.h"

namespace vptrsan {

class ClassInfo;
class TableWriter;
struct Locals;

// Before the optimiser, while clang's shapes are intact.

// Returns whether the function is to be checked. Lifetimes are tracked in every function.
bool prepareFunction(Function &F);
void connectSanitizerInterface(Function &F);
void markTypedCopies(Function &F, ClassInfo &Info, bool IsChecked);
void markObjectUses(Function &F, ClassInfo &Info, bool IsChecked);
void trackLifetimes(Function &F, ClassInfo &Info);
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
void pruneRepeatedMarkers(Function &F);
void shareStackWalks(Function &F);
void checkAccesses(Function &F, const Locals &Variables);
void lowerObjectChecks(Function &F);
void guardStack(Function &F, const Locals &Variables);
void noteAbandonedFrames(Function &F);
void listIfAllGuarded(Function &F, const Locals &Variables);
void describeVtables(Module &M, TableWriter &Tables);
void describeStaticObjects(Module &M, TableWriter &Tables);
void guardGlobals(Module &M, TableWriter &Tables);

} // namespace vptrsan
