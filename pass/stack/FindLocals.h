// FindLocals.h: decides which of a function's locals need guards.
#pragma once
#include "Compat.h"

namespace vptrsan {

struct Local {
  AllocaInst *Alloca = nullptr;
  uint64_t Size = 0;
  bool MayOutlive = false;    // A pointer to it may be kept past the return.
  bool HoldsObject = false;   // A marker names it.
  bool MayBeMarked = false;   // It is an aggregate, and a call gets its address.
  bool MayBeUsedLate = false; // Even an access within its bounds may come after its scope.
  SmallVector<IntrinsicInst *, 2> Scopes; // Empty if it lives throughout the call.
};

struct Locals {
  SmallVector<Local, 4> Guarded; // The others are only ever accessed within their bounds.
  SmallVector<AllocaInst *> Dynamic;
  SmallVector<IntrinsicInst *> Lifetimes; // The lifetime markers of Guarded and Dynamic.
  DenseMap<const Value *, unsigned> Index;
  bool HasUnguardable = false; // Some local cannot be given a redzone.

  [[nodiscard]] const Local *find(const Value *Alloca) const {
    const auto Entry = Index.find(Alloca);
    return Entry == Index.end() ? nullptr : &Guarded[Entry->second];
  }
};

// Also gathers the static allocas at the top of the entry block, where no split can strand them.
Locals findLocals(Function &F);

} // namespace vptrsan
