// CheckStrings.cpp: checks the member arrays that a function gives to string functions.
//
// A function that writes a string is checked after the call, by whether the string ends inside the
// array. That needs no knowledge of its format or its input.
#include "bounds/CheckStrings.h"
#include "Options.h"
#include "bounds/ArraySites.h"
#include "emit/RuntimeCalls.h"

namespace vptrsan {
namespace {

// Returns the argument that is computed from `Pointer`, or null.
Use *argumentFrom(Value &Pointer) {
  for (Use &U : Pointer.uses()) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    if (Call && !isa<IntrinsicInst>(Call) && markerOf(Call) == Marker::None)
      return &U;
    if (Use *Argument = isa<GetElementPtrInst>(U.getUser()) ? argumentFrom(*U.getUser()) : nullptr)
      return Argument;
  }
  return nullptr;
}

// Returns whether the call has written a string, as far as its limit and its result show.
Value *emitHasWritten(IRBuilder<> &B, CallBase &Call, Value *Limit, int64_t LeastResult) {
  Type *Result = Call.getType();
  Value *HasWritten = Result->isPointerTy() ? B.CreateIsNotNull(&Call)
                      : Result->isIntegerTy()
                          ? B.CreateICmpSGE(&Call, ConstantInt::get(Result, LeastResult))
                          : B.getFalse();
  return Limit ? B.CreateAnd(HasWritten, B.CreateIsNotNull(Limit)) : HasWritten;
}

void checkString(CallInst &Note, ClassInfo &Info) {
  const Use *Argument = argumentFrom(Note);
  if (!Argument)
    return;
  Module &M = *Note.getModule();
  auto &Call = *cast<CallBase>(Argument->getUser());
  Value *Limit = nullptr, *String = Argument->get();
  for (Value *Other : Call.args())
    Limit = Info.asNote(Other, tag::Role::StringLimit) ? Other : Limit;
  const int64_t How = Info.methodOf(Note).number(0);
  ArraySite Site = ArraySite::describedBy(Info.methodOf(Note));
  Site.Numbers.is_write = How != tag::ReadsString;
  Instruction *Position = How == tag::WritesString ? instructionAfter(Call) : &Call;
  if (!Position || (How == tag::PadsString && !Limit))
    return;
  IRBuilder<> B(Position);
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  if (How == tag::WritesString)
    String = B.CreateSelect(emitHasWritten(B, Call, Limit, Info.methodOf(Note).number(7)), String,
                            ConstantPointerNull::get(B.getPtrTy()));
  CallInst *Check =
      How == tag::PadsString
          ? B.CreateCall(RUNTIME_FUNCTION(M, __vptrsan_check_padding),
                         {&Note, Site.emit(M), String, B.CreateZExtOrTrunc(Limit, B.getInt64Ty())})
          : B.CreateCall(RUNTIME_FUNCTION(M, __vptrsan_check_string),
                         {&Note, Site.emit(M), String});
  Check->setCannotMerge();
  Check->setTailCallKind(CallInst::TCK_NoTail);
  exemptFromInlineCost(*Check);
}

} // namespace

void checkStrings(Function &F, ClassInfo &Info) {
  SmallVector<CallInst *> Notes;
  for (Instruction &I : instructions(F))
    if (CallInst *Note = Info.asNote(&I, tag::Role::StringArray);
        Note && isFullMode() && isChecked(F))
      Notes.push_back(Note);
  for (CallInst *Note : Notes)
    checkString(*Note, Info);
  Info.removeNotes(F, {tag::Role::StringArray, tag::Role::StringLimit});
}

} // namespace vptrsan
