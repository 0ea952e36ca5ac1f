// MergeAccesses.cpp: groups neighbouring accesses, and drops those that are already checked.
#include "Accesses.h"
#include "RuntimeCalls.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace vptrsan {
namespace {

constexpr size_t MaxRemembered = 48, MaxOpenGroups = 16;

// The accesses that every path to a point has checked since the shadow could last change.
using Checked = SmallVector<Access, 0>;

bool covers(const Checked &Known, const Access &A) {
  return any_of(Known, [&](const Access &Earlier) {
    return Earlier.Base == A.Base && Earlier.Offset <= A.Offset && A.end() <= Earlier.end() &&
           (Earlier.watchesVptrs() || !A.watchesVptrs());
  });
}

// Whether the shadow may change here, or the next instruction not be reached.
bool isBarrier(const Instruction &I, const Locals &Variables) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call) // Another thread's free may become visible.
    return I.isAtomic() || I.isVolatile();
  if (Call->isLifetimeStartOrEnd())
    return Variables.find(lifetimePointer(cast<IntrinsicInst>(I))) != nullptr;
  if (isa<MemIntrinsic>(Call) || isa<AssumeInst, NoAliasScopeDeclInst>(Call))
    return false;
  return !Call->onlyReadsMemory() || !Call->willReturn() || !Call->doesNotThrow();
}

class Merger {
public:
  Merger(Function &F, const Locals &Variables) : F(F), Variables(Variables), Tree(F), Loops(Tree) {}

  SmallVector<AccessGroup, 0> run() {
    for (const BasicBlock &Block : F)
      if (const Loop *L = Loops.getLoopFor(&Block);
          L && any_of(Block, [&](const Instruction &I) { return isBarrier(I, Variables); }))
        while (L && LoopsWithBarriers.insert(L).second)
          L = L->getParentLoop();
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      visit(*Block);
    return std::move(Groups);
  }

private:
  Checked checkedOnEntry(const BasicBlock &Block) {
    std::optional<Checked> Common;
    for (const BasicBlock *Before : predecessors(&Block)) {
      const auto Entry = CheckedOnExit.find(Before);
      if (Entry == CheckedOnExit.end()) {
        // A back edge brings all that entered the loop, unless the loop has a barrier.
        const Loop *L = Loops.getLoopFor(&Block);
        if (!L || L->getHeader() != &Block || !L->contains(Before) || LoopsWithBarriers.contains(L))
          return {};
      } else if (!Common) {
        Common = Entry->second;
      } else {
        erase_if(*Common, [&](const Access &A) { return !covers(Entry->second, A); });
      }
    }
    return Common.value_or(Checked());
  }

  void addToGroup(const Access &A) {
    for (const size_t Index : reverse(Open)) {
      AccessGroup &Group = Groups[Index];
      // An unaligned span takes one more granule. A copy's source may not be computed yet.
      const bool Fits = !A.CopiedFrom && all_of(Group, [&](const Access &Other) {
        return Other.Base == A.Base &&
               std::max(Other.end(), A.end()) - std::min(Other.Offset, A.Offset) <=
                   static_cast<int64_t>(MaxInlineSpan - VPTRSAN_GRANULE);
      });
      if (Fits)
        return Group.push_back(A);
    }
    if (Open.size() == MaxOpenGroups)
      Open.erase(Open.begin());
    Open.push_back(Groups.size());
    Groups.push_back({A});
  }

  // Unoptimised code reloads a pointer from its variable for every access.
  void trackReloads(Instruction &I) {
    if (const auto *Store = dyn_cast<StoreInst>(&I))
      FirstLoad.erase(Store->getPointerOperand()->stripInBoundsOffsets());
    else if (isa<MemIntrinsic>(I) || I.isLifetimeStartOrEnd())
      FirstLoad.clear();
    auto *Load = dyn_cast<LoadInst>(&I);
    const auto *Variable = Load ? dyn_cast<AllocaInst>(Load->getPointerOperand()) : nullptr;
    if (Variable && Load->isSimple() && Load->getType()->isPointerTy() &&
        Variable->isStaticAlloca() && !Variables.find(Variable) && !F.isPresplitCoroutine())
      SameAs[Load] = FirstLoad.try_emplace(Variable, Load).first->second;
  }

  void visit(BasicBlock &Block) {
    Checked Known = checkedOnEntry(Block);
    Open.clear();
    FirstLoad.clear();
    SmallVector<Access> Found;
    for (Instruction &I : Block) {
      Found.clear();
      findAccesses(I, Variables, Found);
      for (Access &A : Found) {
        if (Value *First = SameAs.lookup(A.Base))
          A.Base = First;
        if (covers(Known, A))
          continue;
        addToGroup(A);
        if (Known.size() == MaxRemembered)
          Known.erase(Known.begin());
        Known.push_back(A);
      }
      trackReloads(I);
      if (isBarrier(I, Variables)) {
        Known.clear();
        Open.clear();
        FirstLoad.clear();
      } else if (isa<MemIntrinsic>(I) && Found.empty()) {
        Open.clear(); // Its own check must come first.
      }
    }
    CheckedOnExit[&Block] = std::move(Known);
  }

  Function &F;
  const Locals &Variables;
  DominatorTree Tree;
  LoopInfo Loops;
  SmallPtrSet<const Loop *, 8> LoopsWithBarriers;
  DenseMap<const BasicBlock *, Checked> CheckedOnExit;
  SmallDenseMap<const Value *, Value *> FirstLoad;
  DenseMap<const Value *, Value *> SameAs;
  SmallVector<AccessGroup, 0> Groups;
  SmallVector<size_t> Open; // The groups that later accesses in this block may join.
};

} // namespace

SmallVector<AccessGroup, 0> mergeAccesses(Function &F, const Locals &Variables) {
  return Merger(F, Variables).run();
}

} // namespace vptrsan
