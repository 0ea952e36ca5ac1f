// FindLocals.h: decides which of a function's locals need guards.
#pragma once
#include "Compat.h"

namespace vptrsan {

// The widest span that one inline check covers.
constexpr uint64_t MaxInlineSpan = 64;

struct Local {
  AllocaInst *Alloca = nullptr;
  uint64_t Size = 0;
  bool MayOutlive = false;    // A pointer to it may be kept past the return.
  bool HoldsObject = false;   // A marker names it.
  bool MayBeMarked = false;   // It is an aggregate, and a call gets its address.
  bool MayBeUsedLate = false; // Even an access within its bounds may come after its scope.
  // Its lifetime intrinsics. There are none if it lives throughout the call.
  SmallVector<IntrinsicInst *, 2> Scopes;
};

struct Locals {
  // Any other fixed-size local is only accessed in bounds and in scope.
  SmallVector<Local, 4> Guarded;
  SmallVector<AllocaInst *> Dynamic;
  SmallVector<IntrinsicInst *> Lifetimes; // The lifetime intrinsics of Guarded and Dynamic.
  DenseMap<const Value *, unsigned> Index;
  bool HasUnguardable = false; // Some local cannot be given a redzone.

  [[nodiscard]] const Local *find(const Value *Alloca) const {
    const auto Entry = Index.find(Alloca);
    return Entry == Index.end() ? nullptr : &Guarded[Entry->second];
  }
};

// Returns the locals that need guards. It also moves the static allocas to the top of the entry
// block, because one that a later split moved out of that block would become dynamic.
Locals findLocals(Function &F);

} // namespace vptrsan
