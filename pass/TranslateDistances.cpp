// TranslateDistances.cpp: a program may ask how far a pointer is from one of its own locals, to
// learn whether it points into the stack, or how deep that is. A local that has moved to the side
// stack must then count as being where it would have been.
#include "Passes.h"
#include "RuntimeCalls.h"

namespace vptrsan {
namespace {

Value *pointerIn(Value *Operand) {
  if (auto *Cast = dyn_cast<PtrToIntInst>(Operand))
    Operand = Cast->getPointerOperand();
  const Type *Kind = Operand->getType();
  return Kind->isPointerTy() && Kind->getPointerAddressSpace() == 0 && !isa<Constant>(Operand)
             ? Operand
             : nullptr;
}

bool marksDepth(const Value *Pointer) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(Pointer))
    return Call->getIntrinsicID() == Intrinsic::frameaddress;
  const auto *Alloca = dyn_cast<AllocaInst>(Pointer);
  return Alloca && !Alloca->isArrayAllocation() && !Alloca->getAllocatedType()->isAggregateType();
}

bool measuresStack(const Instruction &I) {
  const auto *Comparison = dyn_cast<ICmpInst>(&I);
  if (Comparison ? !Comparison->isRelational() : I.getOpcode() != Instruction::Sub)
    return false;
  const Value *Left = pointerIn(I.getOperand(0)), *Right = pointerIn(I.getOperand(1));
  return Left && Right && (marksDepth(Left) || marksDepth(Right));
}

} // namespace

void translateDistances(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (!measuresStack(I))
      continue;
    IRBuilder<> B(&I);
    for (Use &Operand : I.operands()) {
      Value *Real = B.CreateCall(RUNTIME_FUNCTION(*F.getParent(), __vptrsan_on_real_stack),
                                 pointerIn(Operand));
      Operand.set(B.CreatePointerCast(Real, Operand->getType()));
    }
  }
}

} // namespace vptrsan
