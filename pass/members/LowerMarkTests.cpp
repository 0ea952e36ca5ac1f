// LowerMarkTests.cpp: turns the markers that matter only where there is a mark into inline tests.
#include "members/LowerMarkTests.h"
#include "emit/ColdBlocks.h"
#include "emit/RuntimeCalls.h"

namespace vptrsan {
namespace {

// Returns whether any of the first `Granules` shadow bytes, of at most 8, has a bit of `Bits`.
Value *testShadow(IRBuilder<> &B, Value *Shadow, uint64_t Granules, uint64_t Bits) {
  IntegerType *Word = B.getIntNTy(8 * bit_ceil(Granules));
  const uint64_t Mask = (Bits * (UINT64_MAX / 0xff)) >> (64 - 8 * Granules);
  return B.CreateIsNotNull(
      B.CreateAnd(B.CreateAlignedLoad(Word, Shadow, Align(1)), ConstantInt::get(Word, Mask)));
}

void lowerTest(CallInst &Call, Marker Kind, bool IsCold) {
  Module &M = *Call.getModule();
  IRBuilder<> B(&Call);
  locateAt(B, Call);
  Value *Object = Call.getArgOperand(0);
  const auto *Size = dyn_cast<ConstantInt>(Call.getArgOperand(Call.arg_size() - 1));
  const uint64_t Granules = Size ? divideCeil(Size->getZExtValue(), VPTRSAN_GRANULE) : UINT32_MAX;
  if (Kind == Marker::CheckCall) {
    emitColdBlock(B, testShadow(B, shadowOfAny(B, Object), std::min<uint64_t>(Granules, 4),
                                VPTRSAN_SHADOW_MARKED | VPTRSAN_SHADOW_POISON));
  } else if (!IsCold && Granules < sizeof(uint64_t)) {
    // An object that starts in the middle of a granule reaches into one more.
    emitColdBlock(B, testShadow(B, shadowOf(B, B.CreatePtrToInt(Object, B.getInt64Ty())),
                                Granules + 1, VPTRSAN_SHADOW_MARKED));
  }
  callByConvention(B, CallingConv::PreserveMost,
                   Kind == Marker::CheckCall ? RUNTIME_FUNCTION(M, __vptrsan_check_call)
                                             : RUNTIME_FUNCTION(M, __vptrsan_unmark),
                   SmallVector<Value *>(Call.args()))
      ->setCannotMerge();
  Call.eraseFromParent();
}

} // namespace

void lowerMarkTests(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (is_contained({Marker::Unmark, Marker::CheckCall}, markerOf(&I)))
      Calls.push_back(cast<CallInst>(&I));
  const BlockSet Cold = Calls.empty() ? BlockSet() : findColdBlocks(F);
  // A split moves all that follows it, so splitting from the back keeps a long block linear.
  for (CallInst *Call : reverse(Calls))
    lowerTest(*Call, markerOf(Call), Cold.contains(Call->getParent()));
}

} // namespace vptrsan
