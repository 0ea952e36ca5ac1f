// MergeAccesses.cpp: groups neighbouring accesses, and drops those that are already checked.
#include "memory/MergeAccesses.h"
#include "emit/RuntimeCalls.h"
#include "memory/FindAccesses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace vptrsan {
namespace {

constexpr size_t MaxRemembered = 48, MaxOpenGroups = 16;

// This lists the accesses that every path to some point has checked since the shadow could last
// have changed.
using Checked = SmallVector<Access, 0>;

bool covers(const Checked &Known, const Access &A) {
  return any_of(Known, [&](const Access &Earlier) {
    return Earlier.Base == A.Base && Earlier.Offset <= A.Offset && A.end() <= Earlier.end() &&
           (Earlier.watchesVptrs() || !A.watchesVptrs()) &&
           (Earlier.watchesMarks() || !A.watchesMarks()) && (!Earlier.Carries || A.Carries);
  });
}

// An effect says how much an instruction invalidates of the checks before it. A barrier invalidates
// them all.
enum class Effect : uint8_t {
  None,
  MayBuild, // It poisons nothing, but it may construct or destroy an object, or fail to return.
  Barrier,
};

Effect effectOf(const Instruction &I, const Locals &Variables) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call) // After a synchronisation, another thread's free may be visible.
    return I.isAtomic() || I.isVolatile() ? Effect::Barrier : Effect::None;
  if (Call->isLifetimeStartOrEnd())
    return Variables.find(lifetimePointer(cast<IntrinsicInst>(I))) ? Effect::Barrier : Effect::None;
  if (isa<MemIntrinsic>(Call) || isa<AssumeInst, NoAliasScopeDeclInst>(Call) ||
      (Call->onlyReadsMemory() && Call->willReturn() && Call->doesNotThrow()))
    return Effect::None;
  const bool WaitsForNobody = Call->hasFnAttr(Attribute::NoSync) || Call->onlyWritesMemory();
  return Call->hasFnAttr(Attribute::NoFree) && WaitsForNobody && !isa<IntrinsicInst>(Call)
             ? Effect::MayBuild
             : Effect::Barrier;
}

void apply(Effect What, Checked &Known) {
  if (What == Effect::Barrier)
    Known.clear();
  else if (What == Effect::MayBuild)
    for (Access &A : Known) {
      A.IsWrite = false;
      A.Path = "";
    }
}

class Merger {
public:
  Merger(Function &F, const Locals &Variables) : F(F), Variables(Variables), Tree(F), Loops(Tree) {}

  SmallVector<AccessGroup, 0> run() {
    for (const BasicBlock &Block : F) {
      const Loop *L = Loops.getLoopFor(&Block);
      Effect Worst = Effect::None;
      for (auto I = Block.begin(); L && I != Block.end(); ++I)
        Worst = std::max(Worst, effectOf(*I, Variables));
      for (; L && EffectOfLoop.lookup(L) < Worst; L = L->getParentLoop())
        EffectOfLoop[L] = Worst;
    }
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      visit(*Block);
    return std::move(Groups);
  }

private:
  Checked checkedOnEntry(const BasicBlock &Block) {
    std::optional<Checked> Common;
    Effect OfBackEdges = Effect::None;
    for (const BasicBlock *Before : predecessors(&Block)) {
      const auto Entry = CheckedOnExit.find(Before);
      if (Entry == CheckedOnExit.end()) {
        // This is a back edge. It brings every check that held on entry to the loop, except those
        // that the loop's body may invalidate.
        const Loop *L = Loops.getLoopFor(&Block);
        if (!L || L->getHeader() != &Block || !L->contains(Before))
          return {};
        OfBackEdges = EffectOfLoop.lookup(L);
      } else if (!Common) {
        Common = Entry->second;
      } else {
        erase_if(*Common, [&](const Access &A) { return !covers(Entry->second, A); });
      }
    }
    Checked Known = std::move(Common).value_or(Checked());
    apply(OfBackEdges, Known);
    return Known;
  }

  // Sets the access's Anchor. One aligned access shows where the granules start, for all later
  // accesses from the same base.
  void findAnchor(Access &A) {
    const Align Granule(VPTRSAN_GRANULE);
    const auto Entry = Anchors.find(A.Base);
    const bool IsKnown =
        Entry != Anchors.end() && Tree.dominates(Entry->second.first, A.I->getParent());
    if (A.Alignment >= Granule)
      A.Anchor = A.Offset;
    else if (IsKnown)
      A.Anchor = Entry->second.second;
    else if (A.Base->getPointerAlignment(dataLayoutOf(F)) >= Granule)
      A.Anchor = 0;
    if (A.Anchor && !IsKnown)
      Anchors[A.Base] = {A.I->getParent(), *A.Anchor};
  }

  void addToGroup(const Access &A) {
    for (const size_t Index : reverse(Open)) {
      AccessGroup &Group = Groups[Index];
      // One granule is kept spare, because an unaligned span touches one more. The write of a copy
      // joins no earlier group, because its source may not be computed at that group's check.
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

  // Notes which loads of a local pointer variable give the same value. Unoptimised code reloads the
  // pointer for every access, so its accesses would otherwise never share a base.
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
        findAnchor(A);
        if (covers(Known, A))
          continue;
        addToGroup(A);
        if (Known.size() == MaxRemembered)
          Known.erase(Known.begin());
        Known.push_back(A);
      }
      trackReloads(I);
      const Effect What = effectOf(I, Variables);
      apply(What, Known);
      if (What == Effect::Barrier)
        FirstLoad.clear();
      // No later access may be checked ahead of this instruction. That includes a memory intrinsic
      // that the runtime checks, whose error must be reported first.
      if (What != Effect::None || (isa<MemIntrinsic>(I) && Found.empty()))
        Open.clear();
    }
    CheckedOnExit[&Block] = std::move(Known);
  }

  Function &F;
  const Locals &Variables;
  DominatorTree Tree;
  LoopInfo Loops;
  DenseMap<const Loop *, Effect> EffectOfLoop;
  DenseMap<const Value *, std::pair<const BasicBlock *, int64_t>> Anchors;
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
