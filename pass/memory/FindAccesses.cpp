// FindAccesses.cpp: finds the memory accesses of an instruction that may be wrong.
#include "memory/FindAccesses.h"
#include "cxxabi/Itanium.h"
#include "emit/Paths.h"
#include "emit/RuntimeCalls.h"
#include "linkage/Initializers.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/Support/KnownBits.h"

namespace vptrsan {
namespace {

bool isWithin(const Access &A, uint64_t Size) {
  return A.Offset >= 0 && static_cast<uint64_t>(A.end()) <= Size;
}

// Another file, built with -fvptrsan-check=recycled, may have left a generation in a pointer
// variable. The check of an access is what removes it.
bool mayMeetGeneration(const Access &A, const Type *Variable) {
  return Variable->isPointerTy() && !A.Carries;
}

bool isSafe(const Access &A, const Locals &Variables) {
  const DataLayout &DL = dataLayoutOf(*A.I);
  const Value *Base = A.Base;
  if (const auto *Alloca = dyn_cast<AllocaInst>(Base)) {
    const std::optional<TypeSize> Size = Alloca->getAllocationSize(DL);
    const Local *Guarded = Variables.find(Alloca);
    const bool MayHitVptr =
        A.watchesVptrs() && Guarded && (Guarded->HoldsObject || isa<MemIntrinsic>(A.I));
    const bool MayMeetMark = Guarded && Guarded->MayBeMarked && A.watchesMarks();
    return Size && isWithin(A, Size->getFixedValue()) && !MayHitVptr && !MayMeetMark &&
           !(Guarded &&
             (Guarded->MayBeUsedLate || mayMeetGeneration(A, Alloca->getAllocatedType())));
  }
  if (const auto *Parameter = dyn_cast<Argument>(Base))
    return Parameter->hasByValAttr() && isWithin(A, Parameter->getPassPointeeByValueCopySize(DL));
  if (const auto *Call = dyn_cast<IntrinsicInst>(Base);
      Call && Call->getIntrinsicID() == Intrinsic::threadlocal_address)
    Base = Call->getArgOperand(0);
  const auto *Global = dyn_cast<GlobalVariable>(Base);
  if (!Global || !Global->getValueType()->isSized())
    return false;
  const bool IsShared =
      mayMeetGeneration(A, Global->getValueType()) && (A.IsWrite || !Global->hasLocalLinkage());
  if (mayAwaitInitializer(*Global))
    return false;
  // A writable aggregate is never safe, because it may be a pool with vptrs and poison inside. A
  // variable in a named section is always safe: such sections hold coverage counters and the like.
  return Global->hasSection() || Global->getName().starts_with("__llvm") ||
         ((Global->isConstant() || (!Global->getValueType()->isAggregateType() && !IsShared)) &&
          isWithin(A, DL.getTypeAllocSize(Global->getValueType())));
}

Access makeAccess(Instruction &I, Value *Pointer, uint64_t Size, MaybeAlign Alignment,
                  bool IsWrite) {
  APInt Offset(64, 0);
  Value *Base = Pointer->stripAndAccumulateConstantOffsets(dataLayoutOf(I), Offset, true);
  if (Base->getType() != Pointer->getType() || !Offset.isSignedIntN(40))
    return {&I, Pointer, 0, Size, Alignment.valueOrOne(), IsWrite};
  return {&I, Base, Offset.getSExtValue(), Size, Alignment.valueOrOne(), IsWrite};
}

// Widens an access into a global to all the bytes that its indices can reach, as for Table[Byte].
// Returns nothing if the known bits of the indices give no small bound.
std::optional<Access> widenedOverIndices(const Access &A) {
  constexpr unsigned MaxBits = 20;
  const DataLayout &DL = dataLayoutOf(*A.I);
  auto *Step = dyn_cast<GetElementPtrInst>(A.Base);
  if (!Step || !isa<GlobalVariable>(Step->getPointerOperand()->stripInBoundsConstantOffsets()))
    return std::nullopt;
  Access Wide = makeAccess(*A.I, Step->getPointerOperand(), A.Size, {}, A.IsWrite);
  Wide.Offset += A.Offset;
  for (auto Index = gep_type_begin(Step); Index != gep_type_end(Step); ++Index) {
    const KnownBits Bits = computeKnownBits(Index.getOperand(), DL);
    if (!Bits.isNonNegative() || Bits.countMaxActiveBits() > MaxBits)
      return std::nullopt;
    const uint64_t Most = Bits.getMaxValue().getZExtValue();
    if (StructType *Record = Index.getStructTypeOrNull())
      Wide.Offset += static_cast<int64_t>(DL.getStructLayout(Record)->getElementOffset(Most));
    else
      Wide.Size += Most * Index.getSequentialElementStride(DL);
  }
  return Wide;
}

std::optional<uint64_t> constantUpTo(const Value *Length, uint64_t Limit) {
  const auto *Known = dyn_cast<ConstantInt>(Length);
  return Known && Known->getValue().ule(Limit) ? std::optional(Known->getZExtValue())
                                               : std::nullopt;
}

bool isFlat(const Value *Pointer) { return Pointer->getType()->getPointerAddressSpace() == 0; }

// Returns whether `V` is a load that a marker has as its vptr operand. `OfCheck` selects Check
// markers, or else all others. Metadata on the load would not do, because it is lost when
// instructions are merged.
bool isMarkedVptr(const Value &V, bool OfCheck) {
  return isa<LoadInst>(V) && V.getType()->isPointerTy() && any_of(V.uses(), [&](const Use &U) {
           const Marker Kind = markerOf(U.getUser());
           return Kind != Marker::None && Kind != Marker::CheckIndex && !concernsMarks(Kind) &&
                  (Kind == Marker::Check) == OfCheck && U.getOperandNo() == CheckedVptr;
         });
}

class Finder {
public:
  Finder(Instruction &I, const Locals &Variables, SmallVectorImpl<Access> &Found)
      : I(I), Variables(Variables), Found(Found) {}

  void find() {
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      if (!isMarkedVptr(I, true))
        add(Load->getPointerOperand(), sizeOf(&I), Load->getAlign(), false);
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      Value *Stored = Store->getValueOperand();
      const bool SetsVptr = vtableOf(Stored) || isMarkedVptr(*Stored, false);
      add(Store->getPointerOperand(), sizeOf(Stored), Store->getAlign(), true, SetsVptr);
    } else if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
      add(Update->getPointerOperand(), sizeOf(Update->getValOperand()), Update->getAlign(), true);
    } else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I)) {
      add(Exchange->getPointerOperand(), sizeOf(Exchange->getNewValOperand()), Exchange->getAlign(),
          true);
    } else if (auto *Memory = dyn_cast<MemIntrinsic>(&I)) {
      findInMemoryIntrinsic(*Memory);
    } else if (auto *Call = dyn_cast<CallBase>(&I)) {
      findInCall(*Call);
    }
  }

private:
  uint64_t sizeOf(const Value *V) const { return dataLayoutOf(I).getTypeStoreSize(V->getType()); }

  void add(Value *Pointer, uint64_t Size, MaybeAlign Alignment, bool IsWrite, bool SetsVptr = false,
           Value *CopiedFrom = nullptr) {
    if (Size == 0 || !isFlat(Pointer) || Pointer->isSwiftError())
      return;
    Access A = makeAccess(I, Pointer, Size, Alignment, IsWrite);
    A.SetsVptr = SetsVptr;
    A.CopiedFrom = CopiedFrom;
    A.Carries = isCarrying(I);
    A.Path = SetsVptr || (isa<CallBase>(I) && !isa<MemIntrinsic>(I)) ? "" : pathOf(I, IsWrite);
    if (!isSafe(widenedOverIndices(A).value_or(A), Variables))
      Found.push_back(A);
  }

  void findInMemoryIntrinsic(MemIntrinsic &Call) {
    const std::optional<uint64_t> Size = constantUpTo(Call.getLength(), MaxInlineSpan);
    if (!Size || needsRangeCheck(Call, Variables))
      return;
    Value *Source = nullptr;
    if (auto *Copy = dyn_cast<MemTransferInst>(&Call); Copy && isFlat(Copy->getRawSource())) {
      Source = Copy->getRawSource();
      add(Source, *Size, Copy->getSourceAlign(), false);
    }
    add(Call.getRawDest(), *Size, Call.getDestAlign(), true, false, Source);
  }

  // Finds the accesses of a masked vector operation. Each lane is checked at its own address or, if
  // it is off, at address 0, which is never poisoned. With `IsPacked`, the lanes that are on lie
  // side by side in memory, wherever they are in the vector.
  void findInLanes(CallBase &Call, bool IsWrite, bool IsPacked = false) {
    const auto *Data =
        dyn_cast<FixedVectorType>(IsWrite ? Call.getArgOperand(0)->getType() : Call.getType());
    Value *Pointers = Call.getArgOperand(IsWrite ? 1 : 0);
    Value *Mask = Call.getArgOperand(Call.arg_size() - (IsWrite ? 1 : 2));
    if (!Data || !isFlat(Pointers))
      return;
    IRBuilder<> B(&Call);
    Value *Count =
        IsPacked ? B.CreateUnaryIntrinsic(
                       Intrinsic::ctpop, B.CreateBitCast(Mask, B.getIntNTy(Data->getNumElements())))
                 : nullptr;
    for (unsigned Lane = 0; Lane < Data->getNumElements(); ++Lane) {
      Value *Pointer = Pointers->getType()->isVectorTy()
                           ? B.CreateExtractElement(Pointers, Lane)
                           : B.CreateConstGEP1_64(Data->getElementType(), Pointers, Lane);
      Value *IsOn = Count ? B.CreateICmpUGT(Count, ConstantInt::get(Count->getType(), Lane))
                          : B.CreateExtractElement(Mask, Lane);
      Value *IfOn = B.CreateSelect(IsOn, Pointer, ConstantPointerNull::get(B.getPtrTy()));
      add(IfOn, dataLayoutOf(I).getTypeStoreSize(Data->getElementType()), Align(1), IsWrite);
    }
  }

  void findInCall(CallBase &Call) {
    switch (Call.getIntrinsicID()) {
    case Intrinsic::masked_load:
    case Intrinsic::masked_gather:
      return findInLanes(Call, false);
    case Intrinsic::masked_store:
    case Intrinsic::masked_scatter:
      return findInLanes(Call, true);
    case Intrinsic::masked_expandload:
      return findInLanes(Call, false, true);
    case Intrinsic::masked_compressstore:
      return findInLanes(Call, true, true);
    default:
      break;
    }
    for (unsigned Argument = 0; Argument < Call.arg_size(); ++Argument)
      if (Call.isByValArgument(Argument))
        add(Call.getArgOperand(Argument),
            dataLayoutOf(I).getTypeAllocSize(Call.getParamByValType(Argument)), Align(1), false);
    if (const std::optional<uint64_t> Size = sizeOfExpandedComparison(Call))
      for (const unsigned Argument : {0, 1})
        add(Call.getArgOperand(Argument), *Size, Align(1), false);
    if (stepsFromTreeNode(Call))
      add(Call.getArgOperand(0), sizeof(uint64_t), Align(sizeof(uint64_t)), false);
  }

  Instruction &I;
  const Locals &Variables;
  SmallVectorImpl<Access> &Found;
};

} // namespace

std::optional<uint64_t> sizeOfExpandedComparison(const CallBase &Call) {
  if (!is_contained({"memcmp", "bcmp"}, Call.getCalledOperand()->getName()) ||
      Call.arg_size() != 3 || Call.isNoBuiltin())
    return std::nullopt;
  return constantUpTo(Call.getArgOperand(2), 4 * MaxInlineSpan);
}

void findAccesses(Instruction &I, const Locals &Variables, SmallVectorImpl<Access> &Found) {
  if ((I.mayReadOrWriteMemory() || isa<CallBase>(I)) && !isExemptAccess(I))
    Finder(I, Variables, Found).find();
}

bool needsRangeCheck(MemIntrinsic &Call, const Locals &Variables) {
  const auto *Copy = dyn_cast<MemTransferInst>(&Call);
  if (isExemptAccess(Call) || !isFlat(Call.getRawDest()) || (Copy && !isFlat(Copy->getRawSource())))
    return false;
  const auto *Length = dyn_cast<ConstantInt>(Call.getLength());
  if (!Length || !Length->getValue().isIntN(40))
    return true;
  const auto MayBeWrong = [&](Value *Pointer, bool IsWrite) {
    return !isSafe(makeAccess(Call, Pointer, Length->getZExtValue(), {}, IsWrite), Variables);
  };
  // A memcpy whose ranges are known to overlap goes to the runtime, which reports that.
  if (isa<MemCpyInst>(Call)) {
    const Access To = makeAccess(Call, Call.getRawDest(), Length->getZExtValue(), {}, true),
                 From = makeAccess(Call, Copy->getRawSource(), To.Size, {}, false);
    if (To.Base == From.Base && To.Offset != From.Offset && To.Offset < From.end() &&
        From.Offset < To.end())
      return true;
  }
  return Length->getZExtValue() > MaxInlineSpan &&
         (MayBeWrong(Call.getRawDest(), true) || (Copy && MayBeWrong(Copy->getRawSource(), false)));
}

bool needsOverlapCheck(const MemCpyInst &Copy) {
  const Value *To = Copy.getRawDest(), *From = Copy.getRawSource();
  const auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
  // A copy of up to 8 bytes is as harmless as a load and a store. A copy with an alignment or with
  // type metadata comes from an assignment rather than from a call of memcpy.
  if (isExemptAccess(Copy) || !isFlat(To) || !isFlat(From) || !Length ||
      Length->getZExtValue() <= sizeof(uint64_t) || Copy.hasMetadata(LLVMContext::MD_tbaa_struct) ||
      std::min(Copy.getDestAlign().valueOrOne(), Copy.getSourceAlign().valueOrOne()) > 1 ||
      To->getPointerOffsetFrom(From, dataLayoutOf(Copy)))
    return false;
  To = getUnderlyingObject(To);
  From = getUnderlyingObject(From);
  const auto *Global = dyn_cast<GlobalVariable>(From);
  return !(Global && Global->isConstant()) &&
         (To == From || !isIdentifiedObject(To) || !isIdentifiedObject(From));
}

} // namespace vptrsan
