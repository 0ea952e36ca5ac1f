// LimitTailCalls.cpp: a tail call takes its caller's frame out of every recorded stack. So calls
// stay calls, unless they may go round without end, as a threaded interpreter's do.
#include "Passes.h"
#include "RuntimeCalls.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vptrsan {
namespace {

// Each end is a function, or the type that stands for every function behind a pointer.
struct Jump {
  const void *From, *To;
  CallInst *Call;
};

Instruction *firstWithCode(Instruction *I) {
  while (isa<PHINode>(I) || I->isLifetimeStartOrEnd())
    I = I->getNextNode();
  return I;
}

ReturnInst *returnAfter(Instruction &I) {
  Instruction *Next = firstWithCode(I.getNextNode());
  if (auto *Branch = dyn_cast<BranchInst>(Next); Branch && Branch->isUnconditional())
    Next = firstWithCode(&Branch->getSuccessor(0)->front());
  return dyn_cast<ReturnInst>(Next);
}

bool isVirtualCall(const CallInst &Call) {
  const auto *Slot = dyn_cast<LoadInst>(Call.getCalledOperand());
  return Slot && isa<LoadInst>(Slot->getPointerOperand()->stripInBoundsConstantOffsets()) &&
         any_of(Slot->getPointerOperand()->stripInBoundsConstantOffsets()->users(),
                [](const User *U) { return markerOf(U) == Marker::Check; });
}

// `free` may be behind a pointer of its type. An interpreter of that type passes its own state on,
// to a function that it looks up.
bool looksLikeDeleterCall(const CallInst &Call) {
  if (!Call.isIndirectCall() || !Call.getType()->isVoidTy() || Call.arg_size() != 1)
    return false;
  const auto *Target = dyn_cast<LoadInst>(Call.getCalledOperand());
  return isa<LoadInst>(Call.getArgOperand(0)) ||
         (Target && isa<Constant>(Target->getPointerOperand()));
}

// Other than for a vtable.
bool hasAddressTaken(const Value &V) {
  return any_of(V.uses(), [](const Use &U) {
    const User *By = U.getUser();
    if (const auto *Call = dyn_cast<CallBase>(By))
      return !Call->isCallee(&U);
    if (isa<GlobalValue>(By))
      return !By->getName().starts_with("_ZT");
    return !isa<Constant>(By) || hasAddressTaken(*By);
  });
}

void addJumps(Function &F, SmallVectorImpl<Jump> &Jumps) {
  const size_t Before = Jumps.size();
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isTailCall() && returnAfter(I) &&
                                             !isVirtualCall(*Call) &&
                                             !looksLikeDeleterCall(*Call)) {
      const void *To = Call->getCalledFunction();
      Jumps.push_back({&F, To ? To : Call->getFunctionType(), Call});
    }
  if (Jumps.size() > Before && hasAddressTaken(F))
    Jumps.push_back({F.getFunctionType(), &F, nullptr});
}

} // namespace

CallSet isolateEndlessTailCalls(Module &M) {
  SmallVector<Jump, 0> Jumps;
  for (Function &F : M)
    addJumps(F, Jumps);
  // What is left, once dead ends and first steps have gone, lies on or between cycles.
  for (size_t Count = 0; std::exchange(Count, Jumps.size()) != Jumps.size();) {
    DenseSet<const void *> Left, Reached;
    for (const Jump &J : Jumps) {
      Left.insert(J.From);
      Reached.insert(J.To);
    }
    erase_if(Jumps,
             [&](const Jump &J) { return !Reached.contains(J.From) || !Left.contains(J.To); });
  }
  CallSet Calls;
  for (const Jump &J : Jumps) {
    if (!J.Call)
      continue;
    Calls.insert(J.Call);
    if (ReturnInst *Shared = returnAfter(*J.Call); Shared->getParent() != J.Call->getParent())
      FoldReturnIntoUncondBranch(Shared, Shared->getParent(), J.Call->getParent());
  }
  return Calls;
}

void limitTailCalls(Function &F, const CallSet &Endless) {
  // The attribute also covers the calls that link-time optimisation will bring in.
  if (isChecked(F) &&
      none_of(instructions(F), [&](const Instruction &I) { return Endless.contains(&I); }))
    return F.addFnAttr("disable-tail-calls", "true");
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && !Call->isMustTailCall() &&
                                             !Endless.contains(Call) &&
                                             (isChecked(F) || markerOf(Call) != Marker::None))
      Call->setTailCallKind(CallInst::TCK_NoTail);
}

} // namespace vptrsan
