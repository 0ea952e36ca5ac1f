// FindLocals.cpp: decides which of a function's locals need guards.
#include "stack/FindLocals.h"
#include "emit/RuntimeCalls.h"
#include "stack/Scopes.h"

namespace vptrsan {
namespace {

// UseWalker follows a local's address through its function, to learn how it is used.
class UseWalker {
public:
  UseWalker(const DataLayout &DL, uint64_t Size) : DL(DL), Size(Size) {}

  void walk(const Value *Pointer, std::optional<int64_t> Offset) {
    if (Seen.insert(Pointer).second)
      for (const Use &U : Pointer->uses())
        visit(U, Offset);
  }

  bool IsUnsafe = false, IsCaptured = false, HoldsObject = false, IsPassed = false;
  SmallVector<const Instruction *> Accesses;

private:
  void access(std::optional<int64_t> Offset, std::optional<uint64_t> Bytes) {
    IsUnsafe |= !Offset || !Bytes || *Offset < 0 || *Bytes > Size ||
                static_cast<uint64_t>(*Offset) > Size - *Bytes;
  }

  void visit(const Use &U, std::optional<int64_t> Offset) {
    const auto *I = cast<Instruction>(U.getUser());
    if (isa<LoadInst, StoreInst, MemIntrinsic>(I))
      Accesses.push_back(I);
    if (const auto *Step = dyn_cast<GetElementPtrInst>(I)) {
      APInt Distance(64, 0);
      const bool IsKnown = Offset && Step->accumulateConstantOffset(DL, Distance);
      walk(Step, IsKnown ? std::optional(*Offset + Distance.getSExtValue()) : std::nullopt);
    } else if (isa<PHINode, SelectInst>(I)) {
      walk(I, std::nullopt);
    } else if (isa<LoadInst>(I)) {
      access(Offset, DL.getTypeStoreSize(I->getType()));
    } else if (isa<StoreInst>(I) && U.getOperandNo() == StoreInst::getPointerOperandIndex()) {
      access(Offset, DL.getTypeStoreSize(I->getOperand(0)->getType()));
    } else if (const auto *Call = dyn_cast<CallBase>(I); Call && Call->isArgOperand(&U)) {
      visitCall(*Call, Call->getArgOperandNo(&U), Offset);
    } else if (!isa<ICmpInst>(I)) {
      IsUnsafe = IsCaptured = true;
    }
  }

  void visitCall(const CallBase &Call, unsigned Argument, std::optional<int64_t> Offset) {
    if (Call.isLifetimeStartOrEnd() || Call.isDroppable())
      return;
    if (const auto *Memory = dyn_cast<MemIntrinsic>(&Call)) {
      const auto *Length = dyn_cast<ConstantInt>(Memory->getLength());
      // Such a copy may become a call, and the runtime then checks all the memory that it touches.
      // The shadow of a local without a guard holds whatever an earlier frame has left there.
      IsUnsafe |= isa<MemMoveInst>(Memory) || (Length && Length->getValue().ugt(MaxInlineSpan));
      return access(Offset, Length ? std::optional(Length->getZExtValue()) : std::nullopt);
    }
    if (Call.isByValArgument(Argument))
      return access(Offset, DL.getTypeAllocSize(Call.getParamByValType(Argument)));
    IsUnsafe = true;
    if (markerOf(&Call) == Marker::CheckIndex)
      return;
    IsPassed = true;
    HoldsObject |= markerOf(&Call) != Marker::None;
    IsCaptured |= !Call.doesNotCapture(Argument);
  }

  const DataLayout &DL;
  const uint64_t Size;
  SmallPtrSet<const Value *, 16> Seen;
};

void gatherStaticAllocas(BasicBlock &Entry) {
  const BasicBlock::iterator FirstOther = Entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &I : make_early_inc_range(make_range(FirstOther, Entry.end())))
    if (auto *Alloca = dyn_cast<AllocaInst>(&I); Alloca && Alloca->isStaticAlloca())
      Alloca->moveBefore(Entry, Entry.begin());
}

// Copies into a local each argument passed by value that may be accessed out of bounds. The
// argument itself lies in the caller's frame, where it can have no redzone.
void copyUnsafeArguments(Function &F) {
  for (Argument &Parameter : F.args()) {
    if (!Parameter.hasByValAttr())
      continue;
    const uint64_t Size = Parameter.getPassPointeeByValueCopySize(dataLayoutOf(F));
    UseWalker Uses(dataLayoutOf(F), Size);
    Uses.walk(&Parameter, 0);
    if (!Uses.IsUnsafe ||
        any_of(F, [](const BasicBlock &Block) { return Block.getTerminatingMustTailCall(); }))
      continue;
    IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    AllocaInst *Copy =
        B.CreateAlloca(Parameter.getParamByValType(), nullptr, Parameter.getName() + ".copy");
    Copy->setAlignment(std::max(Copy->getAlign(), Parameter.getParamAlign().valueOrOne()));
    Parameter.replaceAllUsesWith(Copy);
    B.CreateMemCpy(Copy, Copy->getAlign(), &Parameter, Parameter.getParamAlign(), Size);
  }
}

void addStatic(Locals &Result, AllocaInst &Alloca) {
  constexpr uint64_t MaxSize = 1 << 28; // Offsets in a frame have 32 bits.
  const DataLayout &DL = dataLayoutOf(Alloca);
  const uint64_t Size =
      Alloca.getAllocationSize(DL).value_or(TypeSize::getFixed(0)).getFixedValue();
  Result.HasUnguardable |= Size > MaxSize;
  if (Size == 0 || Size > MaxSize)
    return;
  UseWalker Uses(DL, Size);
  Uses.walk(&Alloca, 0);
  // Unoptimised code accesses an alloca directly only where the source names the variable, which is
  // always in its scope.
  const bool MayBeUsedLate =
      !Alloca.getFunction()->hasOptNone() && mayFollowEndOfScope(Alloca, Uses.Accesses);
  if (!Uses.IsUnsafe && !MayBeUsedLate)
    return;
  Local Variable;
  Variable.MayBeUsedLate = MayBeUsedLate;
  Variable.Alloca = &Alloca;
  Variable.Size = Size;
  Variable.MayOutlive = Uses.IsCaptured;
  Variable.HoldsObject = Uses.HoldsObject;
  Variable.MayBeMarked =
      (Uses.IsPassed || Uses.IsCaptured) && Alloca.getAllocatedType()->isAggregateType();
  Result.Index[&Alloca] = Result.Guarded.size();
  Result.Guarded.push_back(std::move(Variable));
}

} // namespace

Locals findLocals(Function &F) {
  Locals Result;
  if (!F.isPresplitCoroutine())
    copyUnsafeArguments(F);
  gatherStaticAllocas(F.getEntryBlock());
  // A coroutine that is not split yet is left alone, because its locals have still to move to its
  // frame on the heap.
  Result.HasUnguardable = F.isPresplitCoroutine();
  if (Result.HasUnguardable)
    return Result;
  SmallVector<IntrinsicInst *> Markers;
  for (Instruction &I : instructions(F)) {
    if (I.isLifetimeStartOrEnd())
      Markers.push_back(cast<IntrinsicInst>(&I));
    auto *Alloca = dyn_cast<AllocaInst>(&I);
    if (!Alloca)
      continue;
    if (Alloca->isSwiftError() || Alloca->isUsedWithInAlloca() || Alloca->getAddressSpace() != 0)
      Result.HasUnguardable = true;
    else if (Alloca->isStaticAlloca())
      addStatic(Result, *Alloca);
    else
      Result.Dynamic.push_back(Alloca);
  }

  // A second return from setjmp re-enters scopes without passing their starts.
  bool TrustsScopes = !F.callsFunctionThatReturnsTwice();
  for (IntrinsicInst *Marker : Markers) {
    const Value *Named = lifetimePointer(*Marker);
    const auto *Alloca = dyn_cast<AllocaInst>(Named);
    TrustsScopes &= Alloca || isa<UndefValue>(Named);
    if (Alloca && Alloca->isStaticAlloca() && !Result.find(Alloca))
      continue;
    Result.Lifetimes.push_back(Marker);
    if (Result.find(Alloca))
      Result.Guarded[Result.Index[Alloca]].Scopes.push_back(Marker);
  }
  for (Local &Variable : Result.Guarded)
    if (!TrustsScopes || none_of(Variable.Scopes, [](const IntrinsicInst *Marker) {
          return Marker->getIntrinsicID() == Intrinsic::lifetime_start;
        }))
      Variable.Scopes.clear();
  return Result;
}

} // namespace vptrsan
