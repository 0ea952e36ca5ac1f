// TailCalls.cpp: keeps the caller's frame where a report needs it, and leaves other tail calls
// alone.
#include "stack/TailCalls.h"
#include "emit/RuntimeCalls.h"
#include "objects/ClassInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vptrsan {
namespace {

void forbidTailCall(CallInst &Call) {
  if (!Call.isMustTailCall())
    Call.setTailCallKind(CallInst::TCK_NoTail);
}

Instruction *firstWithCode(Instruction *I) {
  while (isa<PHINode>(I) || I->isLifetimeStartOrEnd())
    I = I->getNextNode();
  return I;
}

// Returns the return that follows `I` with no code in between, or null.
ReturnInst *returnAfter(Instruction &I) {
  Instruction *Next = firstWithCode(I.getNextNode());
  if (auto *Branch = dyn_cast<BranchInst>(Next); Branch && Branch->isUnconditional())
    Next = firstWithCode(&Branch->getSuccessor(0)->front());
  return dyn_cast<ReturnInst>(Next);
}

} // namespace

void keepCallersOfObjectEvents(Function &F, ClassInfo &Info) {
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && (Info.methodOf(*Call).isConstructorOrDestructor() || isClassOperatorDelete(*Call)))
      forbidTailCall(*Call);
}

void keepCallersOfRuntime(Function &F, const TargetLibraryInfo &Library) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    LibFunc Known{};
    // The runtime intercepts the C library's functions, and the memory intrinsics become those.
    if (Callee && (isRuntimeFunction(*Callee) || isa<MemIntrinsic>(Call) ||
                   (Callee->isDeclaration() && Library.getLibFunc(Callee->getName(), Known))))
      forbidTailCall(*Call);
  }
}

SmallVector<Instruction *> isolateExits(Function &F) {
  SmallVector<CallInst *> TailCalls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && (Call->isMustTailCall() ||
                 (Call->isTailCall() && !isa<IntrinsicInst>(Call) && returnAfter(*Call))))
      TailCalls.push_back(Call);
  SmallDenseMap<const BasicBlock *, Instruction *> TailCallIn;
  for (CallInst *Call : TailCalls) {
    TailCallIn[Call->getParent()] = Call;
    if (ReturnInst *Shared = returnAfter(*Call); Shared && Shared->getParent() != Call->getParent())
      FoldReturnIntoUncondBranch(Shared, Shared->getParent(), Call->getParent());
  }
  SmallVector<Instruction *> Exits;
  for (BasicBlock &Block : F)
    if (Instruction *TailCall = TailCallIn.lookup(&Block))
      Exits.push_back(TailCall);
    else if (isa<ReturnInst, ResumeInst>(Block.getTerminator()))
      Exits.push_back(Block.getTerminator());
  return Exits;
}

} // namespace vptrsan
