// TranslateDistances.cpp: a program may ask how far a pointer is from a dummy local, to
// learn whether it points into the stack, or how deep that is. A local that has moved to the side
// stack must then count as being where it would have been.
#include "Passes.h"
#include "RuntimeCalls.h"

namespace vptrsan {
namespace {

bool isMeasurement(const Instruction &I) {
  const auto *Comparison = dyn_cast<ICmpInst>(&I);
  return Comparison ? Comparison->isRelational() : I.getOpcode() == Instruction::Sub;
}

// As the offset in a relative pointer is.
bool isKeptElsewhere(const User *U) {
  const auto *Store = dyn_cast<StoreInst>(U);
  return Store ? !isa<AllocaInst>(Store->getPointerOperand())
               : isa<CastInst, BinaryOperator>(U) && any_of(U->users(), isKeptElsewhere);
}

// Finds the comparisons and subtractions that take a local's address as it is. A local with any
// other use may be the target of a relative pointer, or a key in a sorted container.
class Measurements {
public:
  explicit Measurements(AllocaInst &Alloca) {
    if (Alloca.isArrayAllocation() || Alloca.getAllocatedType()->isAggregateType() ||
        !followAddress(Alloca) || (IsWritten && any_of(Found, isKeptElsewhere)))
      Found.clear();
  }

  SmallVector<Instruction *> Found;

private:
  bool followAddress(Value &Address) {
    return all_of(Address.users(), [&](User *U) {
      auto &I = *cast<Instruction>(U);
      if (isMeasurement(I))
        return Found.push_back(&I), true;
      if (auto *Store = dyn_cast<StoreInst>(&I))
        return Store->getValueOperand() == &Address ? followVariable(*Store) : IsWritten = true;
      return I.isLifetimeStartOrEnd() || (isa<PtrToIntInst>(I) && followAddress(I));
    });
  }

  // The address may pass through a variable that holds nothing else.
  bool followVariable(StoreInst &Store) {
    Value *Variable = Store.getPointerOperand();
    return isa<AllocaInst>(Variable) && all_of(Variable->users(), [&](User *U) {
             return U == &Store || cast<Instruction>(U)->isLifetimeStartOrEnd() ||
                    (isa<LoadInst>(U) && followAddress(*U));
           });
  }

  bool IsWritten = false;
};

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
    if (auto *Alloca = dyn_cast<AllocaInst>(&I)) {
      const Measurements Of(*Alloca);
      for (Instruction *Measurement : Of.Found)
        for_each(Measurement->operands(), translate);
    }
}

} // namespace vptrsan
