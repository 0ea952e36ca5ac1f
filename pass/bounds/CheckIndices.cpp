// CheckIndices.cpp: checks the indices into arrays of known size, and into standard strings.
//
// The comparison is ordinary IR from the start, so the optimiser removes it where it can prove it.
#include "bounds/CheckIndices.h"
#include "Options.h"
#include "bounds/ArraySites.h"
#include "bounds/ElementUses.h"
#include "emit/RuntimeCalls.h"
#include "llvm/Analysis/Utils/Local.h"

namespace vptrsan {
namespace {

struct Indexing {
  // Each step is an address computation, or a call of an operator[]. The last gives the element.
  SmallVector<Instruction *, 2> Steps;
  ArraySite Site;
  SmallVector<ElementUse, 2> Uses = {};
};

// Returns the step that takes this index, perhaps after a conversion or a negation.
Instruction *stepOf(Value &Index) {
  for (User *U : Index.users()) {
    auto *Call = dyn_cast<CallBase>(U);
    if (isa<GetElementPtrInst>(U) ||
        (Call && Call->arg_size() == 2 && Call->getType()->isPointerTy()))
      return cast<Instruction>(U);
    if (Instruction *Step = isa<CastInst, BinaryOperator>(U) ? stepOf(*U) : nullptr)
      return Step;
  }
  return nullptr;
}

std::optional<Indexing> indexingOf(CallInst &Note, ClassInfo &Info) {
  const Method &Facts = Info.methodOf(Note);
  Indexing Found{{stepOf(Note)}, ArraySite::describedBy(Facts)};
  for (int64_t Left = Facts.number(0); Left && Found.Steps.front(); --Left) {
    auto *Earlier = dyn_cast<Instruction>(Found.Steps.front()->getOperand(0));
    // A row decays to a pointer by a step that adds nothing.
    if (auto *Decay = dyn_cast_or_null<GetElementPtrInst>(Earlier);
        Decay && Decay->hasAllZeroIndices())
      Earlier = dyn_cast<Instruction>(Decay->getPointerOperand());
    Found.Steps.insert(Found.Steps.begin(), dyn_cast_or_null<GetElementPtrInst>(Earlier));
  }
  return Found.Steps.front() ? std::optional(Found) : std::nullopt;
}

Value *loadOfString(IRBuilder<> &B, Type *Loaded, Value *String, uint64_t Offset) {
  LoadInst *Load = B.CreateLoad(Loaded, B.CreatePtrAdd(String, B.getInt64(Offset)));
  exemptAccess(*Load); // The string's own function checks that the string is there.
  return Load;
}

// libc++ keeps a short string's length in the upper bits of its first byte, and then clears bit 0.
Value *lengthOf(IRBuilder<> &B, Value *String, vptrsan_container_type Type) {
  Value *Long = loadOfString(B, B.getInt64Ty(), String, sizeof(void *));
  if (Type % VPTRSAN_CONTAINER_LAYOUTS == VPTRSAN_CONTAINER_GNU_STRING)
    return Long;
  Value *First = B.CreateZExt(loadOfString(B, B.getInt8Ty(), String, 0), B.getInt64Ty());
  return B.CreateSelect(B.CreateTrunc(First, B.getInt1Ty()), Long, B.CreateLShr(First, 1));
}

// An index is inside if it is less than the limit.
struct Comparison {
  Value *Index, *Limit, *Offset;
};

Comparison emitComparison(IRBuilder<> &B, const Indexing &Indexed) {
  const vptrsan_array_site &Numbers = Indexed.Site.Numbers;
  Instruction *Last = Indexed.Steps.back();
  const auto *Call = dyn_cast<CallBase>(Last);
  if (Numbers.kind == VPTRSAN_ARRAY_STRING) {
    Value *Length = lengthOf(B, Call->getArgOperand(0), Numbers.offset);
    const bool HasIndex = Call->arg_size() == 2;
    Value *Index = HasIndex ? Call->getArgOperand(1) : B.CreateSub(Length, B.getInt64(1));
    return {Index, B.CreateAdd(Length, B.getInt64(HasIndex)), // The terminator may be read.
            B.CreateMul(Index, B.getInt64(Numbers.element_size))};
  }
  if (Call) {
    Value *Index = Call->getArgOperand(1);
    const uint64_t Stride =
        std::max<uint64_t>(Call->getRetDereferenceableBytes(), Numbers.element_size);
    return {Index, B.getInt64(Numbers.size / Stride), B.CreateMul(Index, B.getInt64(Stride))};
  }
  Value *Offset = nullptr;
  for (Instruction *Step : Indexed.Steps) {
    Value *Added = emitGEPOffset(&B, dataLayoutOf(*Last), Step, /*NoAssumptions=*/true);
    Offset = Offset ? B.CreateAdd(Offset, Added) : Added;
  }
  // The optimiser knows more about a lone index than about its product.
  const uint64_t Stride =
      dataLayoutOf(*Last).getTypeAllocSize(cast<GetElementPtrInst>(Last)->getResultElementType());
  if (Indexed.Steps.size() > 1 || !Stride)
    return {Offset, B.getInt64(Numbers.size), Offset};
  return {B.CreateSExtOrTrunc(Last->getOperand(Last->getNumOperands() - 1), B.getInt64Ty()),
          B.getInt64(Numbers.size / Stride), Offset};
}

void markUses(const Indexing &Indexed) {
  Instruction *Last = Indexed.Steps.back();
  IRBuilder<> B(Last);
  const Comparison Bounds = emitComparison(B, Indexed);
  ArraySite Site = Indexed.Site;
  for (const ElementUse &Use : Indexed.Uses) {
    B.SetInsertPoint(Use.At);
    locateAt(B, *Use.At);
    Site.Numbers.access_size = Use.Size;
    Site.Numbers.is_write = Use.IsWrite;
    CallInst *Check = emitMarker(
        B, Marker::CheckIndex,
        {B.CreateICmp(Use.IsReturned ? ICmpInst::ICMP_ULE : ICmpInst::ICMP_ULT, Bounds.Index,
                      Bounds.Limit),
         Indexed.Steps.front()->getOperand(0), Site.emit(*Last->getModule()),
         Use.Offset ? B.CreateAdd(Bounds.Offset, B.getInt64(Use.Offset)) : Bounds.Offset});
    // The report reads a string's size and pointer, but nothing of an array.
    if (Site.Numbers.kind != VPTRSAN_ARRAY_STRING)
      Check->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
  }
}

SmallVector<Indexing, 0> findIndexings(Function &F, ClassInfo &Info) {
  SmallVector<Indexing, 0> Found;
  for (Instruction &I : instructions(F)) {
    const Method *Callee = isa<CallBase>(I) ? &Info.methodOf(cast<CallBase>(I)) : nullptr;
    if (Callee && Callee->Role == tag::Role::LastIndex) {
      if (const std::optional<Indexing> Indexed = indexingOf(cast<CallInst>(I), Info))
        Found.push_back(*Indexed);
    } else if (Callee && !isStandardFunction(F) && !cast<CallBase>(I).isIndirectCall() &&
               is_contained(
                   {tag::Operation::Indexes, tag::Operation::GetsLast, tag::Operation::RemovesLast},
                   Callee->Operation)) {
      ArraySite Site;
      Site.Numbers.kind = VPTRSAN_ARRAY_STRING;
      Site.Numbers.offset = Callee->ContainerType;
      Site.Numbers.element_size = Callee->ContainerType / VPTRSAN_CONTAINER_LAYOUTS;
      Found.push_back({{&I}, Site});
      if (Callee->Operation == tag::Operation::RemovesLast)
        Found.back().Uses.push_back({&I, 0, Site.Numbers.element_size, /*IsWrite=*/true});
    }
  }
  return Found;
}

SmallVector<CallInst *> indexMarkersOf(Function &F) {
  SmallVector<CallInst *> Markers;
  for (Instruction &I : instructions(F))
    if (markerOf(&I) == Marker::CheckIndex)
      Markers.push_back(cast<CallInst>(&I));
  return Markers;
}

} // namespace

void markIndices(Function &F, ClassInfo &Info) {
  SmallVector<Indexing, 0> Found;
  if (isFullMode() && isChecked(F))
    Found = findIndexings(F, Info);
  if (!Found.empty()) {
    const DominatorTree Tree(F);
    for (Indexing &Indexed : Found)
      if (Indexed.Uses.empty())
        Indexed.Uses =
            findElementUses(*Indexed.Steps.back(), Indexed.Site.Numbers.element_size, Tree, Info);
  }
  for (const Indexing &Indexed : Found)
    if (!Indexed.Uses.empty())
      markUses(Indexed);
  Info.removeNotes(F, {tag::Role::LastIndex, tag::Role::EarlierIndex, tag::Role::UsedString});
}

bool pruneIndexMarkers(Function &F) {
  bool Changed = false;
  for (CallInst *Call : indexMarkersOf(F))
    if (const auto *Known = dyn_cast<ConstantInt>(Call->getArgOperand(IndexIsInside));
        Known && Known->isOne()) {
      Call->eraseFromParent();
      Changed = true;
    }
  return Changed;
}

// A subtraction borrows exactly if its first operand is the smaller, and compiles to the same code.
void hideIndexComparisons(Function &F) {
  for (CallInst *Call : indexMarkersOf(F)) {
    auto *Less = dyn_cast<ICmpInst>(Call->getArgOperand(IndexIsInside));
    if (!Less || Less->getPredicate() != ICmpInst::ICMP_ULT || !Less->hasOneUse() ||
        !Less->getOperand(0)->getType()->isIntegerTy())
      continue;
    IRBuilder<> B(Call);
    Value *Difference = B.CreateBinaryIntrinsic(Intrinsic::usub_with_overflow, Less->getOperand(0),
                                                Less->getOperand(1));
    Call->setArgOperand(IndexIsInside, B.CreateExtractValue(Difference, 1));
    Less->eraseFromParent();
  }
}

void lowerIndexMarkers(Function &F) {
  pruneIndexMarkers(F);
  const SmallVector<CallInst *> Markers = indexMarkersOf(F);
  // A split moves all that follows it, so splitting from the back keeps a long block linear.
  for (CallInst *Call : reverse(Markers)) {
    IRBuilder<> B(Call);
    emitColdBlock(B, B.CreateNot(Call->getArgOperand(IndexIsInside)));
    callSlowPath(B, RUNTIME_FUNCTION(*F.getParent(), __vptrsan_leave_array),
                 SmallVector<Value *>(drop_begin(Call->args())));
    Call->eraseFromParent();
  }
}

} // namespace vptrsan
