// TranslateDistances.cpp: a program may ask how far a pointer is from a dummy local, to
// learn whether it points into the stack, or how deep that is. A local that has moved to the side
// stack must then count as being where it would have been.
#include "Passes.h"
#include "RuntimeCalls.h"

namespace vptrsan {
namespace {

// The comparison or subtraction that takes this address as it is, or null.
Instruction *measurementBy(User *U) {
  if (isa<PtrToIntInst>(U) && U->hasOneUse())
    U = U->user_back();
  auto *I = cast<Instruction>(U);
  const auto *Comparison = dyn_cast<ICmpInst>(I);
  return (Comparison ? Comparison->isRelational() : I->getOpcode() == Instruction::Sub) ? I
                                                                                        : nullptr;
}

// Any other local may be the target of a relative pointer, or a key in a sorted container.
bool isOnlyMeasured(AllocaInst &Alloca) {
  return !Alloca.isArrayAllocation() && !Alloca.getAllocatedType()->isAggregateType() &&
         all_of(Alloca.users(), [](User *U) {
           return cast<Instruction>(U)->isLifetimeStartOrEnd() || measurementBy(U);
         });
}

void translate(Use &Operand) {
  auto *Cast = dyn_cast<PtrToIntInst>(Operand);
  Value *Pointer = Cast ? Cast->getPointerOperand() : Operand.get();
  IRBuilder<> B(cast<Instruction>(Operand.getUser()));
  if (Pointer->getType() != B.getPtrTy() || isa<AllocaInst, Constant>(Pointer))
    return;
  Module &M = *B.GetInsertBlock()->getModule();
  Value *Real = B.CreateCall(RUNTIME_FUNCTION(M, __vptrsan_on_real_stack), Pointer);
  Operand.set(B.CreatePointerCast(Real, Operand->getType()));
}

} // namespace

void translateDistances(Function &F) {
  for (Instruction &I : F.getEntryBlock())
    if (auto *Alloca = dyn_cast<AllocaInst>(&I); Alloca && isOnlyMeasured(*Alloca))
      for (User *U : Alloca->users())
        if (Instruction *Measurement = measurementBy(U))
          for_each(Measurement->operands(), translate);
}

} // namespace vptrsan
