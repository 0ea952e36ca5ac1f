// MarkPlacements.cpp: removes the marks from storage just before an object is built there.
//
// A constructor's own stores would not do: it may be uninstrumented, or leave some members unset.
#include "members/MarkPlacements.h"
#include "Options.h"
#include "cxxabi/ClangShapes.h"
#include "emit/Paths.h"
#include "emit/RuntimeCalls.h"
#include "llvm/Analysis/ValueTracking.h"

namespace vptrsan {
namespace {

void markOperatorNew(CallBase &New, const Function &Operator, ClassInfo &Info) {
  Value *Size = New.getArgOperand(0);
  const bool IsCustom = isCustomOperatorNew(Operator);
  // A replaced global operator may hand out marked storage too. A call of the standard one that is
  // no new-expression, or whose size varies, comes from an allocator, and a placement follows it.
  if (!IsCustom &&
      !(New.hasFnAttr(Attribute::Builtin) && (isa<Constant>(Size) || isArrayOperatorNew(Operator))))
    return;
  Instruction *Next = instructionAfter(New);
  if (!Next)
    return;
  IRBuilder<> B(Next);
  B.SetCurrentDebugLocation(New.getDebugLoc());
  // The registry records the construction of a polymorphic object.
  emitMarker(B, IsCustom && !Info.methodOf(New).Owner ? Marker::Place : Marker::Unmark,
             {&New, Size});
}

// The start of a local's scope rewrites its shadow. A local has no such start if it lacks lifetime
// markers, lives in a coroutine's frame, or is in a function that calls setjmp. Nor has a
// function's result, whose storage the caller chooses, or a static local, which is constructed
// again if its constructor throws.
bool mayKeepOldMarks(const Value *Storage, const Function &F, bool TrustsScopes) {
  const auto *Access = dyn_cast<IntrinsicInst>(Storage);
  if (isa<GlobalVariable>(Storage) ||
      (Access && Access->getIntrinsicID() == Intrinsic::threadlocal_address))
    return !isGlobalInitializer(F);
  if (const auto *Parameter = dyn_cast<Argument>(Storage))
    return Parameter->hasStructRetAttr();
  return isa<AllocaInst>(Storage) && (!TrustsScopes || none_of(Storage->users(), [](const User *U) {
           return cast<Instruction>(U)->isLifetimeStartOrEnd();
         }));
}

// Stores alone may build an aggregate, so the marks in one are also removed once it is destroyed.
void markLifeOfLocal(CallBase &Call, bool TrustsScopes) {
  SmallVector<const Value *, 2> Storage; // A loop over an array reaches it through a phi.
  getUnderlyingObjects(Call.getArgOperand(0), Storage);
  if (Storage.size() != 1 || !mayKeepOldMarks(Storage[0], *Call.getFunction(), TrustsScopes))
    return;
  Type *Result = Call.getParamStructRetType(0);
  const auto Named =
      Result ? std::nullopt : constructorOrDestructorNamed(Call.getCalledOperand()->getName());
  const uint64_t Size = Result ? dataLayoutOf(Call).getTypeAllocSize(Result).getFixedValue()
                               : Call.getParamDereferenceableBytes(0);
  if (Size < sizeof(uint32_t) || (!Result && !Named))
    return;
  const bool Ends = Named && Named->IsDestructor;
  if (Ends && (!Call.getCalledFunction() || isStandardFunction(*Call.getCalledFunction())))
    return;
  if (Instruction *Position = Ends ? instructionAfter(Call) : &Call) {
    IRBuilder<> B(Position);
    B.SetCurrentDebugLocation(Call.getDebugLoc());
    emitMarker(B, Marker::Unmark, {Call.getArgOperand(0), B.getInt64(Size)});
  }
}

// A copy or a fill of raw bytes removes the marks. The optimiser would drop the part of it that a
// member's store overwrites next, and that store would then meet a mark. A marker counts as a read,
// so an empty one prevents that. It is removed after the optimiser.
void keepWhole(MemIntrinsic &Write) {
  const Value *Storage = getUnderlyingObject(Write.getRawDest());
  const auto *Length = dyn_cast<ConstantInt>(Write.getLength());
  if (Write.getFunction()->hasOptNone() || isa<AllocaInst, Argument>(Storage) ||
      Write.getDestAddressSpace() || !pathOf(Write, true).empty() ||
      (Length && Length->getValue().ult(sizeof(void *))))
    return;
  IRBuilder<> B(Write.getNextNode());
  emitMarker(B, Marker::Unmark, {Write.getRawDest(), B.getInt64(0)});
}

} // namespace

void markPlacements(Function &F, ClassInfo &Info) {
  if (!isFullMode() || !Info.IsCxx)
    return;
  const bool TrustsScopes = !F.isPresplitCoroutine() && !F.callsFunctionThatReturnsTwice();
  const bool IsOperator = isCustomOperatorNew(F) || isGlobalOperatorNew(F);
  SmallDenseMap<int64_t, Value *> Counts;
  for (Instruction &I : instructions(F)) {
    if (auto *Write = dyn_cast<MemIntrinsic>(&I))
      keepWhole(*Write);
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || Call->arg_empty() || isa<IntrinsicInst>(Call) || markerOf(Call) != Marker::None)
      continue;
    const Method &Is = Info.methodOf(*Call);
    const Function *Callee = Call->getCalledFunction();
    if (Is.Role == tag::Role::PlacedCount) {
      Counts[Is.number(0)] = Call->getArgOperand(0);
    } else if (Is.Role == tag::Role::Placement || Is.Role == tag::Role::RecordedPlacement) {
      IRBuilder<> B(Call);
      Value *Size = B.getInt64(Is.number(0));
      if (Value *Count = Counts.lookup(Is.number(1)))
        Size = B.CreateMul(Size, Count);
      emitMarker(B, Is.Role == tag::Role::Placement ? Marker::Unmark : Marker::Place,
                 {Call->getArgOperand(0), Size});
    } else if (Callee && (isGlobalOperatorNew(*Callee) || isCustomOperatorNew(*Callee))) {
      if (!IsOperator)
        markOperatorNew(*Call, *Callee, Info);
    } else if (Call->getArgOperand(0)->getType()->isPointerTy()) {
      markLifeOfLocal(*Call, TrustsScopes);
    }
  }
}

} // namespace vptrsan
