// LowerGenerations.cpp: turns the markers that carryGenerations has added into inline tests.
#include "generations/LowerGenerations.h"
#include "emit/RuntimeCalls.h"
#include "generations/Markers.h"

namespace vptrsan {
namespace {

// Returns a number that is not 0 if one of the first granules at `Address` may hold a generation.
Value *flagsAt(IRBuilder<> &B, Value *Address, uint64_t Granules = 1) {
  IntegerType *Word = B.getIntNTy(8 * bit_ceil(Granules));
  const uint64_t Mask = (VPTRSAN_SHADOW_GENERATION * (UINT64_MAX / 0xff)) >> (64 - 8 * Granules);
  Value *Shadow = shadowOf(B, B.CreatePtrToInt(Address, B.getInt64Ty()));
  return B.CreateAnd(B.CreateAlignedLoad(Word, Shadow, Align(1)), Mask);
}

void lowerLoad(IRBuilder<> &B, CallInst &Call) {
  BasicBlock *Before = B.GetInsertBlock();
  emitColdBlock(B, B.CreateIsNotNull(flagsAt(B, Call.getArgOperand(0))));
  CallInst *Found = callByConvention(B, CallingConv::PreserveAll,
                                     RUNTIME_FUNCTION(*Call.getModule(), __vptrsan_load_generation),
                                     Call.getArgOperand(0));
  PHINode *Generation = IRBuilder<>(&Call).CreatePHI(B.getInt64Ty(), 2);
  Generation->addIncoming(B.getInt64(0), Before);
  Generation->addIncoming(Found, Found->getParent());
  Call.replaceAllUsesWith(Generation);
}

// Opens a cold block that runs if the generation is over.
void ifReplaced(IRBuilder<> &B, Value *Generation) {
  emitColdBlock(B, B.CreateIsNotNull(Generation));
  IntegerType *Count = B.getIntNTy(VPTRSAN_GENERATION_BITS);
  Value *Counter =
      B.CreateIntToPtr(B.CreateLShr(Generation, VPTRSAN_GENERATION_BITS), B.getPtrTy());
  emitColdBlock(B, B.CreateICmpNE(B.CreateLoad(Count, Counter), B.CreateTrunc(Generation, Count)));
}

void lowerPass(IRBuilder<> &B, ArrayRef<Value *> Operands) {
  const ArrayRef<Value *> Passed =
      Operands.drop_front().take_until([](const Value *V) { return isa<PoisonValue>(V); });
  Value *Any = B.getInt64(0);
  for (Value *Generation : Passed)
    Any = isa<Constant>(Any) ? Generation : B.CreateOr(Any, Generation);
  if (isa<Constant>(Any))
    return;
  emitColdBlock(B, B.CreateIsNotNull(Any));
  storeTransfer(B, Operands[0], offsetof(vptrsan_transfer, callee));
  for (size_t Slot = 0; Slot < Passed.size(); ++Slot)
    storeTransfer(B, Passed[Slot], offsetof(vptrsan_transfer, arguments) + Slot * sizeof(uint64_t));
}

void lower(CallInst &Call) {
  Module &M = *Call.getModule();
  IRBuilder<> B(&Call);
  const SmallVector<Value *> Operands(Call.args());
  const auto CallRuntime = [&](Function *Callee) {
    callByConvention(B, CallingConv::PreserveMost, Callee,
                     ArrayRef(Operands).take_front(Callee->arg_size()))
        ->setCannotMerge();
  };
  switch (const Event Kind = eventOf(&Call)) {
  case Event::Load:
    return lowerLoad(B, Call);
  case Event::Store:
    emitColdBlock(B, B.CreateIsNotNull(B.CreateOr(
                         B.CreateZExt(flagsAt(B, Operands[0]), B.getInt64Ty()), Operands[1])));
    callByConvention(B, CallingConv::PreserveAll, RUNTIME_FUNCTION(M, __vptrsan_store_generation),
                     Operands);
    return;
  case Event::Copy: {
    const uint64_t Granules =
        divideCeil(cast<ConstantInt>(Operands[2])->getZExtValue(), VPTRSAN_GRANULE);
    Value *To = flagsAt(B, Operands[0], Granules), *From = flagsAt(B, Operands[1], Granules);
    emitColdBlock(B, B.CreateIsNotNull(B.CreateOr(To, From)));
    return CallRuntime(RUNTIME_FUNCTION(M, __vptrsan_copy_generations));
  }
  case Event::Pass:
    return lowerPass(B, Operands);
  case Event::Compare:
    if (Operands[0] == Operands[1])
      return;
    if (Operands[2] == B.getTrue() && isa<Constant>(Operands[1]))
      ifReplaced(B, Operands[0]);
    else
      emitColdBlock(B, B.CreateAnd(B.CreateICmpNE(Operands[0], Operands[1]), Operands[2]));
    return CallRuntime(RUNTIME_FUNCTION(M, __vptrsan_excuse_generation));
  default:
    if (isa<Constant>(Operands[0]))
      return;
    ifReplaced(B, Operands[0]);
    return CallRuntime(Kind == Event::Check
                           ? RUNTIME_FUNCTION(M, __vptrsan_check_generation)
                           : RUNTIME_FUNCTION(M, __vptrsan_check_object_generation));
  }
}

} // namespace

void lowerGenerations(Function &F) {
  SmallVector<CallInst *> Calls;
  if (F.hasFnAttribute(CarriesAttribute))
    for (Instruction &I : instructions(F))
      if (eventOf(&I) != Event::None)
        Calls.push_back(cast<CallInst>(&I));
  // A split moves all that follows it, so splitting from the back keeps a long block linear.
  for (CallInst *Call : reverse(Calls)) {
    lower(*Call);
    Call->eraseFromParent();
  }
}

} // namespace vptrsan
