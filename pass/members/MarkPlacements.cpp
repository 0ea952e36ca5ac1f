// MarkPlacements.cpp: removes the marks from storage just before an object is built there.
//
// A constructor's own stores would not do: it may be uninstrumented, or leave some members unset.
#include "members/MarkPlacements.h"
#include "Options.h"
#include "cxxabi/ClangShapes.h"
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
// function's result, whose storage the caller chooses.
bool mayKeepOldMarks(const Value *Storage, bool TrustsScopes) {
  if (const auto *Parameter = dyn_cast<Argument>(Storage))
    return Parameter->hasStructRetAttr();
  return isa<AllocaInst>(Storage) && (!TrustsScopes || none_of(Storage->users(), [](const User *U) {
           return cast<Instruction>(U)->isLifetimeStartOrEnd();
         }));
}

void markConstructionOfLocal(CallBase &Call, bool TrustsScopes) {
  if (!mayKeepOldMarks(getUnderlyingObject(Call.getArgOperand(0)), TrustsScopes))
    return;
  Type *Result = Call.getParamStructRetType(0);
  const auto Named =
      Result ? std::nullopt : constructorOrDestructorNamed(Call.getCalledOperand()->getName());
  const uint64_t Size = Result ? dataLayoutOf(Call).getTypeAllocSize(Result).getFixedValue()
                               : Call.getParamDereferenceableBytes(0);
  if (Size < sizeof(uint32_t) || (!Result && (!Named || Named->IsDestructor)))
    return;
  IRBuilder<> B(&Call);
  emitMarker(B, Marker::Unmark, {Call.getArgOperand(0), B.getInt64(Size)});
}

} // namespace

void markPlacements(Function &F, ClassInfo &Info) {
  if (!isFullMode() || !Info.IsCxx)
    return;
  const bool TrustsScopes = !F.isPresplitCoroutine() && !F.callsFunctionThatReturnsTwice();
  const bool IsOperator = isCustomOperatorNew(F) || isGlobalOperatorNew(F);
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || Call->arg_empty() || isa<IntrinsicInst>(Call) || markerOf(Call) != Marker::None)
      continue;
    const Method &Is = Info.methodOf(*Call);
    const Function *Callee = Call->getCalledFunction();
    if (Is.Role == tag::Role::Placement || Is.Role == tag::Role::RecordedPlacement) {
      IRBuilder<> B(Call);
      emitMarker(B, Is.Role == tag::Role::Placement ? Marker::Unmark : Marker::Place,
                 {Call->getArgOperand(0), B.getInt64(Is.number(0))});
    } else if (Callee && (isGlobalOperatorNew(*Callee) || isCustomOperatorNew(*Callee))) {
      if (!IsOperator)
        markOperatorNew(*Call, *Callee, Info);
    } else if (Call->getArgOperand(0)->getType()->isPointerTy()) {
      markConstructionOfLocal(*Call, TrustsScopes);
    }
  }
}

} // namespace vptrsan
