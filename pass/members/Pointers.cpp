// Pointers.cpp: tells which pointers in an unoptimised function are the same.
#include "members/Pointers.h"
#include "llvm/ADT/Hashing.h"

namespace vptrsan {
namespace {

constexpr unsigned MaxSteps = 32, MaxKeyDepth = 4;

} // namespace

const Value *Pointers::onlyValueOf(const Value *Variable) {
  if (!isa<AllocaInst>(Variable))
    return nullptr;
  const auto [Entry, IsNew] = OnlyValues.try_emplace(Variable);
  if (!IsNew)
    return Entry->second;
  unsigned Stores = 0;
  for (const User *U : Variable->users())
    if (const auto *Store = dyn_cast<StoreInst>(U); Store && Store->getPointerOperand() == Variable)
      Entry->second = Stores++ ? nullptr : Store->getValueOperand();
  return Entry->second;
}

const Value *Pointers::originOf(const Value *Pointer, bool ToHolder) {
  for (unsigned Count = 0; Count < MaxSteps; ++Count) {
    const auto *Step = dyn_cast<GEPOperator>(Pointer);
    const auto *Load = dyn_cast<LoadInst>(Pointer);
    if (Step && (ToHolder || Step->hasAllZeroIndices()))
      Pointer = Step->getPointerOperand();
    else if (const Value *Stored = Load ? onlyValueOf(Load->getPointerOperand()) : nullptr)
      Pointer = Stored;
    else if (Info.isNote(Pointer))
      Pointer = cast<CallInst>(Pointer)->getArgOperand(0);
    else
      break;
  }
  return Pointer;
}

Pointers::Key Pointers::keyOfContents(const Value *Address, bool ToHolder, unsigned Depth) {
  if (const Value *Stored = onlyValueOf(Address))
    return keyOf(Stored, ToHolder, Depth);
  return hash_combine(Instruction::Load, keyOf(Address, false, Depth + 1));
}

Pointers::Key Pointers::keyOf(const Value *Pointer, bool ToHolder, unsigned Depth) {
  const Value *Origin = originOf(Pointer, ToHolder);
  if (Depth >= MaxKeyDepth || !isa<LoadInst, GetElementPtrInst, CastInst, CallBase>(Origin))
    return hash_value(Origin);
  const auto *I = cast<Instruction>(Origin);
  if (isa<LoadInst>(I))
    return hash_combine(Instruction::Load, keyOf(I->getOperand(0), false, Depth + 1));
  hash_code Whole = hash_value(isa<CallBase>(I) ? unsigned{Instruction::Call} : I->getOpcode());
  for (const Value *Operand : I->operands())
    if (!isa<BasicBlock>(Operand))
      Whole = hash_combine(Whole, keyOf(Operand, false, Depth + 1));
  return Whole;
}

} // namespace vptrsan
