// CheckObjectUses.cpp: marks each use that FindObjectUses.cpp recognizes, and later turns the
// markers into the inline check that abi.h describes.
#include "FindObjectUses.h"
#include "Options.h"
#include "Passes.h"
#include "RuntimeCalls.h"
#include "Tables.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vptrsan {
namespace {

enum SiteField : uint8_t { SiteExpected, SiteKey, SiteSlot, SiteUse, SiteColumn };

// A column remembers, for each vtable, the last question that was answered with yes. A vtable has
// one class at each depth, so ordinary calls never displace each other.
// Destructors have columns of their own, since an object that is being destroyed refuses them.
enum : uint8_t {
  AnyClassColumn,
  ExactClassColumn,
  DowncastColumn,
  FirstDestructorColumn,
  FirstDepthColumn = 7
};

const Class *expectedClass(const ObjectUse &Use) {
  return Use.Callee && !Use.Callee->Owner->Subobjects.empty() ? Use.Callee->Owner : nullptr;
}

unsigned columnOf(const ObjectUse &Use) {
  const Class *Expected = expectedClass(Use);
  if (Use.Kind == VPTRSAN_USE_DELETE_EXACT)
    return ExactClassColumn;
  if (Use.Kind == VPTRSAN_USE_DELETE || Use.Kind == VPTRSAN_USE_DESTRUCTOR)
    return FirstDestructorColumn +
           (Expected ? Expected->Header.depth : 0) % (FirstDepthColumn - FirstDestructorColumn);
  if (!Expected)
    return AnyClassColumn;
  if (Use.Kind == VPTRSAN_USE_DOWNCAST && Use.Slot != 0)
    return DowncastColumn;
  return FirstDepthColumn + Expected->Header.depth % (VPTRSAN_FIT_COLUMNS - FirstDepthColumn);
}

// Positive, so that no vptr's sum with it is zero, as an empty entry is.
uint32_t keyOf(const ObjectUse &Use) {
  vptrsan_identity Question{};
  if (const Class *Expected = expectedClass(Use))
    Question = Expected->Subobjects[0];
  if (Use.Kind == VPTRSAN_USE_DOWNCAST)
    Question.offset = Use.Slot;
  const StringRef Bytes(reinterpret_cast<const char *>(&Question), sizeof Question);
  return (xxh3_64bits(Bytes) & INT32_MAX) | 1;
}

GlobalVariable *emitSite(Module &M, const ObjectUse &Use) {
  const Class *Expected = expectedClass(Use);
  const std::string Function =
      Use.Callee && Use.Kind != VPTRSAN_USE_DOWNCAST ? Use.Callee->Name : "";
  const std::string Name =
      "site." + utohexstr(xxh3_64bits(((Expected ? Expected->Record->getName() : "") + Function +
                                       "." + Twine(Use.Kind) + "." + Twine(Use.Slot))
                                          .str()));
  if (GlobalVariable *Known = M.getNamedGlobal("__vptrsan_" + Name))
    return Known;
  IRBuilder<> B(M.getContext());
  Constant *Fields[] = {B.getInt32(0),
                        B.getInt32(keyOf(Use)),
                        ConstantInt::getSigned(B.getInt32Ty(), Use.Slot),
                        B.getInt16(Use.Kind),
                        B.getInt16(columnOf(Use)),
                        ConstantDataArray::getString(M.getContext(), Function)};
  GlobalVariable *Site = makeRecord(M, ConstantStruct::getTypeForElements(Fields), Name);
  if (Expected)
    Fields[SiteExpected] = distance(Site, 0, Expected->Record, 32);
  Site->setInitializer(ConstantStruct::getAnon(Fields));
  return Site;
}

void markUse(const ObjectUse &Use) {
  IRBuilder<> B(Use.At);
  auto *Vptr = dyn_cast<LoadInst>(Use.At);
  if (Vptr) {
    // After the load: a null or unmapped object then faults on the program's own instruction.
    B.SetInsertPoint(Vptr->getNextNode());
  } else {
    if (Use.Kind == VPTRSAN_USE_DOWNCAST)
      B.SetInsertPoint(
          SplitBlockAndInsertIfThen(B.CreateIsNotNull(Use.Object), Use.At->getIterator(), false));
    B.SetCurrentDebugLocation(Use.At->getDebugLoc());
    Vptr = B.CreateAlignedLoad(B.getPtrTy(), Use.Object, Align(1));
  }
  B.SetCurrentDebugLocation(Use.At->getDebugLoc());
  exemptAccess(*Vptr);
  for (User *Address : Vptr->users())
    for (User *Reader : Address->users())
      if (auto *Entry = dyn_cast<LoadInst>(Reader))
        exemptAccess(*Entry);
  const Class *Expected = expectedClass(Use);
  emitMarker(B, Marker::Check,
             {Use.Object, Vptr, emitSite(*Use.At->getModule(), Use),
              B.getInt64(Expected ? Expected->Subobjects[0].id : 0)});
}

void lowerCheck(CallInst &Check) {
  Module &M = *Check.getModule();
  Value *Object = Check.getArgOperand(CheckedObject);
  Value *Site = Check.getArgOperand(CheckedSite);
  IRBuilder<> B(&Check);
  locateAt(B, Check);
  const DebugLoc Location = B.getCurrentDebugLocation();
  const auto SiteNumber = [&](SiteField Field, size_t Offset, Type *Number) -> Value * {
    if (const auto *Known = dyn_cast<GlobalVariable>(Site))
      return B.CreateZExt(Known->getInitializer()->getAggregateElement(Field), B.getInt64Ty());
    return B.CreateZExt(B.CreateLoad(Number, B.CreateConstGEP1_64(B.getInt8Ty(), Site, Offset)),
                        B.getInt64Ty());
  };
  const auto LoadWord = [&](Value *Table, Value *Index, Type *Word) {
    return B.CreateLoad(Word, B.CreateInBoundsGEP(Word, Table, Index));
  };

  BasicBlock *Head = Check.getParent();
  BasicBlock *Done = Head->splitBasicBlock(&Check);
  BasicBlock *Compare = BasicBlock::Create(M.getContext(), "", Head->getParent(), Done);
  BasicBlock *Slow = BasicBlock::Create(M.getContext(), "", Head->getParent());
  MDNode *Unlikely = MDBuilder(M.getContext()).createUnlikelyBranchWeights();
  Head->getTerminator()->eraseFromParent();

  B.SetInsertPoint(Head);
  B.SetCurrentDebugLocation(Location);
  Value *Registry = M.getOrInsertGlobal("__vptrsan_registry", B.getInt8Ty());
  Value *Address = B.CreatePtrToInt(Object, B.getInt64Ty());
  Value *Cells = LoadWord(Registry, B.CreateLShr(Address, VPTRSAN_REGION_BITS), B.getPtrTy());
  B.CreateCondBr(B.CreateIsNull(Cells), Slow, Compare, Unlikely);

  B.SetInsertPoint(Compare);
  Value *CellOffset = B.CreateAnd(Address, UINT32_MAX & ~uint64_t{VPTRSAN_GRANULE - 1});
  Value *Cell = B.CreateLoad(B.getInt64Ty(), B.CreateInBoundsPtrAdd(Cells, CellOffset));
  Value *Column = SiteNumber(SiteColumn, offsetof(vptrsan_site, column), B.getInt16Ty());
  Value *Index = B.CreateAdd(
      B.CreateLShr(Cell, VPTRSAN_CELL_ROW_SHIFT),
      B.CreateAdd(B.CreateMul(Column, B.getInt64(VPTRSAN_FIT_ROWS)), B.getInt64(VPTRSAN_REGIONS)));
  Value *Answer = B.CreateSub(LoadWord(Registry, Index, B.getInt64Ty()),
                              B.CreatePtrToInt(Check.getArgOperand(CheckedVptr), B.getInt64Ty()));
  Value *Fails =
      B.CreateICmpNE(Answer, SiteNumber(SiteKey, offsetof(vptrsan_site, key), B.getInt32Ty()));
  if (isFullMode()) {
    // An object without a destructor stays in the registry when its scope or its pool slot ends.
    Value *Shadow = B.CreateLoad(B.getInt8Ty(), shadowOf(B, Address));
    Fails = B.CreateOr(Fails, B.CreateIsNeg(Shadow));
  }
  B.CreateCondBr(Fails, Slow, Done, Unlikely);

  B.SetInsertPoint(Slow);
  callSlowPath(B, RUNTIME_FUNCTION(M, __vptrsan_check_object), {Object, Site});
  B.CreateBr(Done);
  Check.eraseFromParent();
}

} // namespace

void markObjectUses(Function &F, ClassInfo &Info, bool IsChecked) {
  if (IsChecked)
    for (const ObjectUse &Use : findObjectUses(F, Info))
      if (!Use.Callee || !isIgnored("type", Use.Callee->Owner->Name))
        markUse(Use);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Info.methodOf(*Call).Role == tag::Role::Downcast) {
      Call->replaceAllUsesWith(Call->getArgOperand(0));
      Call->eraseFromParent();
    }
}

void lowerObjectChecks(Function &F) {
  SmallVector<CallInst *> Checks;
  for (Instruction &I : instructions(F))
    if (markerOf(&I) == Marker::Check)
      Checks.push_back(cast<CallInst>(&I));
  for (CallInst *Check : Checks)
    lowerCheck(*Check);
}

} // namespace vptrsan
