// Scopes.cpp: tells whether a local may be accessed after its scope has ended.
#include "stack/Scopes.h"
#include "llvm/IR/CFG.h"

namespace vptrsan {

bool mayFollowEndOfScope(const AllocaInst &Alloca, ArrayRef<const Instruction *> Accesses) {
  SmallDenseMap<const BasicBlock *, SmallVector<const IntrinsicInst *, 2>> Markers;
  for (const User *U : Alloca.users())
    if (const auto *Marker = dyn_cast<IntrinsicInst>(U); Marker && Marker->isLifetimeStartOrEnd())
      Markers[Marker->getParent()].push_back(Marker);
  if (Markers.empty())
    return false;

  // Walk back from each access to the nearest lifetime intrinsic on each path.
  SmallVector<const Instruction *> Pending(Accesses);
  SmallPtrSet<const BasicBlock *, 16> Seen;
  while (!Pending.empty()) {
    const Instruction *From = Pending.pop_back_val();
    const IntrinsicInst *Nearest = nullptr;
    for (const IntrinsicInst *Marker : Markers[From->getParent()])
      if (Marker->comesBefore(From) && (!Nearest || Nearest->comesBefore(Marker)))
        Nearest = Marker;
    if (Nearest && Nearest->getIntrinsicID() == Intrinsic::lifetime_end)
      return true;
    if (!Nearest)
      for (const BasicBlock *Before : predecessors(From->getParent()))
        if (Seen.insert(Before).second)
          Pending.push_back(Before->getTerminator());
  }
  return false;
}

} // namespace vptrsan
