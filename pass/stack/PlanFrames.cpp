// PlanFrames.cpp: divides a function's guarded locals into frames, and finds where each must begin.
#include "stack/PlanFrames.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/Dominators.h"

namespace vptrsan {
namespace {

constexpr size_t MaxStarts = 4; // The number is limited because each frame adds code to every exit.

class Starts {
public:
  explicit Starts(Function &F) : Tree(F) {
    for (auto Part = scc_begin(&F); !Part.isAtEnd(); ++Part)
      if (Part.hasCycle())
        Repeating.insert(Part->begin(), Part->end());
  }

  BasicBlock *of(const AllocaInst &Alloca) {
    BasicBlock *Start = nullptr;
    for (const Use &U : Alloca.uses()) {
      const auto *Join = dyn_cast<PHINode>(U.getUser());
      BasicBlock *Block =
          Join ? Join->getIncomingBlock(U) : cast<Instruction>(U.getUser())->getParent();
      if (Tree.isReachableFromEntry(Block))
        Start = common(Start, Block);
    }
    return Start ? Start : Tree.getRoot();
  }

  // Returns the nearest block that dominates both and lies in no loop. `A` may be null.
  BasicBlock *common(BasicBlock *A, BasicBlock *B) {
    BasicBlock *Block = A ? Tree.findNearestCommonDominator(A, B) : B;
    while (Repeating.contains(Block))
      Block = Tree.getNode(Block)->getIDom()->getBlock();
    return Block;
  }

  [[nodiscard]] bool precedes(const BasicBlock *A, const BasicBlock *B) const {
    return Tree.dominates(A, B);
  }

private:
  DominatorTree Tree;
  SmallPtrSet<const BasicBlock *, 16> Repeating;
};

// Chooses the blocks at which frames start. None of them dominates another, and each variable's own
// start is dominated by one of them.
SmallVector<BasicBlock *> outermost(Starts &Finder, ArrayRef<BasicBlock *> OfVariables) {
  SmallVector<BasicBlock *> Outer;
  for (BasicBlock *Start : OfVariables) {
    if (any_of(Outer, [&](BasicBlock *Other) { return Finder.precedes(Other, Start); }))
      continue;
    erase_if(Outer, [&](BasicBlock *Other) { return Finder.precedes(Start, Other); });
    Outer.push_back(Start);
    if (Outer.size() > MaxStarts) {
      for (BasicBlock *Other : Outer)
        Start = Finder.common(Start, Other);
      Outer = {Start};
    }
  }
  return Outer;
}

} // namespace

SmallVector<FramePlan> planFrames(Function &F, const Locals &Variables) {
  SmallVector<FramePlan> Plans;
  if (Variables.Guarded.empty())
    return Plans;
  Starts Finder(F);
  // After a second return from setjmp, any block may run again.
  const bool MayRepeat = F.callsFunctionThatReturnsTwice();
  SmallVector<BasicBlock *> OfVariables;
  for (const Local &Variable : Variables.Guarded)
    OfVariables.push_back(MayRepeat ? &F.getEntryBlock() : Finder.of(*Variable.Alloca));

  for (BasicBlock *Start : outermost(Finder, OfVariables)) {
    FramePlan &Plan = Plans.emplace_back(FramePlan{Start, {}});
    for (auto [Variable, Own] : zip(Variables.Guarded, OfVariables))
      if (Finder.precedes(Start, Own))
        Plan.Variables.push_back(&Variable);
  }
  return Plans;
}

} // namespace vptrsan
