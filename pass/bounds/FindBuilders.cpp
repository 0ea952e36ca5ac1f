// FindBuilders.cpp: finds the functions that do nothing but build or destroy objects.
#include "bounds/FindBuilders.h"
#include "cxxabi/Itanium.h"
#include "emit/RuntimeCalls.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"

namespace vptrsan {
namespace {

constexpr StringLiteral BuildsAttribute = "vptrsan.only_builds";

using FunctionSet = SmallPtrSet<const Function *, 32>;

// A constructor or destructor that works on the caller's own local is a call like any other.
bool isPartOfBuilding(const CallBase &Call, const FunctionSet &Lifetimes) {
  const Function *Callee = Call.getCalledFunction();
  return Callee &&
         (Callee->isIntrinsic() || isRuntimeFunction(*Callee) || isGlobalOperatorNew(*Callee) ||
          isGlobalOperatorDelete(*Callee) || Call.doesNotReturn() || throwsOrCatches(Call) ||
          (Lifetimes.contains(Callee) &&
           !isa<AllocaInst>(getUnderlyingObject(Call.getArgOperand(0)))));
}

// Returns the functions that do more, themselves or through their callees.
SetVector<const Function *> findOthers(const Module &M, const FunctionSet &Lifetimes) {
  SetVector<const Function *> Others;
  DenseMap<const Function *, SmallVector<const Function *, 2>> Callers;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || isPartOfBuilding(*Call, Lifetimes))
        continue;
      const Function *Callee = Call->getCalledFunction();
      if (!Callee || Callee->isDeclaration() || isContainerMember(*Callee))
        Others.insert(&F);
      else
        Callers[Callee].push_back(&F);
    }
  for (size_t Next = 0; Next < Others.size(); ++Next)
    for (const Function *Caller : Callers.lookup(Others[Next]))
      Others.insert(Caller);
  return Others;
}

} // namespace

void findBuilders(Module &M) {
  FunctionSet Lifetimes;
  for (const Function &F : M)
    if (!F.arg_empty() && constructorOrDestructorNamed(F.getName()))
      Lifetimes.insert(&F);
  const SetVector<const Function *> Others = findOthers(M, Lifetimes);
  for (Function &F : M) {
    const bool TakesPlace =
        any_of(F.args(), [](const Argument &A) { return A.getType()->isPointerTy(); });
    if (!F.isDeclaration() &&
        (Lifetimes.contains(&F) ? !F.getName().ends_with("D0Ev")
                                : TakesPlace && !Others.contains(&F) && F.getName() != "main"))
      F.addFnAttr(BuildsAttribute);
  }
}

bool onlyBuildsObjects(const Function &F) { return F.hasFnAttribute(BuildsAttribute); }

} // namespace vptrsan
