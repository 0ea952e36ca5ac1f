// LowerObjectChecks.cpp: turns each Check marker into the inline check that abi.h describes.
#include "objects/LowerObjectChecks.h"
#include "emit/ColdBlocks.h"
#include "emit/RuntimeCalls.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vptrsan {
namespace {

class Lowering {
public:
  explicit Lowering(CallInst &Check)
      : Check(Check), M(*Check.getModule()), B(&Check), Object(Check.getArgOperand(CheckedObject)),
        Vptr(Check.getArgOperand(CheckedVptr)), Site(Check.getArgOperand(CheckedSite)),
        Checks(M.getOrInsertGlobal("__vptrsan_checks", B.getInt8Ty())) {}

  void run(bool IsCold) {
    // The use is unknown if the optimiser has merged two sites. The stricter test then serves both.
    const auto *Use = dyn_cast_or_null<ConstantInt>(knownField(SiteUse));
    const bool Destroys = !Use || vptrsan_use_destroys(Use->getZExtValue());
    if (Destroys)
      testPoisonFirst();

    B.SetInsertPoint(&Check);
    locateAt(B, Check);
    if (IsCold) {
      callRuntime();
      Check.eraseFromParent();
      return;
    }
    const DebugLoc Location = B.getCurrentDebugLocation();
    BasicBlock *Head = Check.getParent();
    BasicBlock *Done = Head->splitBasicBlock(&Check);
    BasicBlock *Compare = BasicBlock::Create(M.getContext(), "", Head->getParent(), Done);
    BasicBlock *Slow = BasicBlock::Create(M.getContext(), "", Head->getParent());
    MDNode *Likely = weightsFor(M.getContext(), true);
    Head->getTerminator()->eraseFromParent();

    B.SetInsertPoint(Head);
    B.SetCurrentDebugLocation(Location);
    Value *Flags = loadFlags(), *Live = B.getInt8(VPTRSAN_SHADOW_VPTR);
    B.CreateCondBr(B.CreateICmpEQ(Destroys ? Flags : B.CreateAnd(Flags, Live), Live), Compare, Slow,
                   Likely);
    B.SetInsertPoint(Compare);
    B.CreateCondBr(isInTypeCache(), Done, Slow, Likely);
    B.SetInsertPoint(Slow);
    callRuntime();
    B.CreateBr(Done);
    Check.eraseFromParent();
  }

  // Lowers a Downcast marker. The runtime is told only of a live object whose vptr is not in the
  // type-check cache, and even that is no error until the result is used.
  void runForDowncast() {
    locateAt(B, Check);
    const DebugLoc Location = B.getCurrentDebugLocation();
    Value *Flags = B.CreateLoad(B.getInt8Ty(), shadowOfAny(B, Object));
    Value *IsLive = B.CreateIsNotNull(B.CreateAnd(Flags, VPTRSAN_SHADOW_VPTR));
    B.SetInsertPoint(SplitBlockAndInsertIfThen(IsLive, Check.getIterator(), false));
    B.SetCurrentDebugLocation(Location);
    Vptr = B.CreateAlignedLoad(B.getPtrTy(), Object, Align(1));
    emitColdBlock(B, B.CreateNot(isInTypeCache()));
    callByConvention(B, CallingConv::PreserveMost, RUNTIME_FUNCTION(M, __vptrsan_note_downcast),
                     {Object, Site})
        ->setCannotMerge();
    Check.eraseFromParent();
  }

private:
  [[nodiscard]] Constant *knownField(SiteField Field) const {
    const auto *Known = dyn_cast<GlobalVariable>(Site);
    return Known ? Known->getInitializer()->getAggregateElement(Field) : nullptr;
  }

  Value *loadAt(Value *Base, size_t Offset, Type *Field) {
    return B.CreateLoad(Field, B.CreateConstGEP1_64(B.getInt8Ty(), Base, Offset));
  }

  Value *siteNumber(SiteField Field, size_t Offset, Type *Number) {
    Value *Known = knownField(Field);
    return B.CreateZExt(Known ? Known : loadAt(Site, Offset, Number), B.getInt64Ty());
  }

  Value *loadFlags() {
    return B.CreateLoad(B.getInt8Ty(), flagsOf(B, B.CreatePtrToInt(Object, B.getInt64Ty())));
  }

  Value *isInTypeCache() {
    constexpr uint64_t ColumnBytes = sizeof vptrsan_checks::type_cache[0];
    Value *Address = B.CreatePtrToInt(Vptr, B.getInt64Ty());
    Value *Column = siteNumber(SiteColumn, offsetof(vptrsan_site, column), B.getInt16Ty());
    Value *Row = B.CreatePtrAdd(Checks, B.CreateAnd(Address, ColumnBytes - sizeof(uint64_t)));
    Value *Entry =
        B.CreatePtrAdd(Row, B.CreateAdd(B.CreateMul(Column, B.getInt64(ColumnBytes)),
                                        B.getInt64(offsetof(vptrsan_checks, type_cache))));
    Value *Key = siteNumber(SiteKey, offsetof(vptrsan_site, key), B.getInt32Ty());
    return B.CreateICmpEQ(B.CreateLoad(B.getInt64Ty(), Entry), B.CreateAdd(Address, Key));
  }

  void callRuntime() {
    callSlowPath(B, RUNTIME_FUNCTION(M, __vptrsan_check_object), {Object, Site});
  }

  // Adds a test for poison ahead of the vptr's load. In a freed block with page guards that load
  // faults, and the fault's handler cannot tell a delete from a call.
  void testPoisonFirst() {
    auto *Load = dyn_cast<LoadInst>(Check.getArgOperand(CheckedVptr));
    if (!Load || Load->getPointerOperand() != Object || Load->getNextNode() != &Check ||
        isa<AllocaInst, GlobalVariable>(getUnderlyingObject(Object)))
      return;
    B.SetInsertPoint(Load);
    locateAt(B, Check);
    emitColdBlock(B, B.CreateIsNeg(loadFlags()));
    callRuntime();
  }

  CallInst &Check;
  Module &M;
  IRBuilder<> B;
  Value *Object, *Vptr, *Site, *Checks;
};

} // namespace

void lowerObjectChecks(Function &F) {
  SmallVector<CallInst *> Checks;
  for (Instruction &I : instructions(F))
    if (markerOf(&I) == Marker::Check || markerOf(&I) == Marker::Downcast)
      Checks.push_back(cast<CallInst>(&I));
  const BlockSet Cold = Checks.empty() ? BlockSet() : findColdBlocks(F);
  // From the back, each check is still in the block that it began in.
  for (CallInst *Check : reverse(Checks))
    if (markerOf(Check) == Marker::Check)
      Lowering(*Check).run(Cold.contains(Check->getParent()));
    else
      Lowering(*Check).runForDowncast();
}

} // namespace vptrsan
