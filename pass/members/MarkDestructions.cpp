// MarkDestructions.cpp: marks the objects that are destroyed while their storage lives on.
#include "members/MarkDestructions.h"
#include "Options.h"
#include "cxxabi/ClangShapes.h"
#include "emit/RuntimeCalls.h"
#include "members/Destroyers.h"

namespace vptrsan {
namespace {

using tag::Role;

Constant *recordOrNull(const Class *C, IRBuilder<> &B) {
  return C ? static_cast<Constant *>(C->Record) : ConstantPointerNull::get(B.getPtrTy());
}

// Moves the builder to just after the call, and to its line. Returns false if nothing can go there.
bool moveAfter(IRBuilder<> &B, CallBase &Call) {
  Instruction *Next = instructionAfter(Call);
  if (Next) {
    B.SetInsertPoint(Next);
    B.SetCurrentDebugLocation(Call.getDebugLoc());
  }
  return Next;
}

// Closes the mark of `Object` at each of `Ends`. In a loop, each pass closes that of the pass
// before.
void closeLater(IRBuilder<> &B, Value *Object, const Destruction &Event) {
  Function &F = *B.GetInsertBlock()->getParent();
  IRBuilder<> Entry(&F.getEntryBlock(), F.getEntryBlock().begin());
  AllocaInst *Open = Entry.CreateAlloca(B.getPtrTy());
  Entry.SetInsertPoint(F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Entry.SetCurrentDebugLocation(DebugLoc());
  Entry.CreateStore(ConstantPointerNull::get(B.getPtrTy()), Open);
  const auto Close = [&](IRBuilder<> &At) {
    emitMarker(At, Marker::AmendMark, {At.CreateLoad(At.getPtrTy(), Open), At.getInt32(0)});
  };
  if (Event.Repeats)
    Close(B);
  B.CreateStore(Object, Open);
  for (Instruction *End : Event.Ends) {
    IRBuilder<> AtEnd(End);
    Close(AtEnd);
  }
}

void markDestruction(const Destruction &Event) {
  IRBuilder<> B(Event.Call);
  const Class *C = Event.Destroyed;
  if (C && C->Header.flags & VPTRSAN_CLASS_MAY_RELEASE_ITSELF)
    emitMarker(B, Marker::DestructionBegins, {Event.Object, B.getInt64(C->Header.size)});
  if (!moveAfter(B, *Event.Call))
    return;
  // The marker goes in first, because the mark may be closed at the same place.
  CallInst *Mark = Event.IsDirect
                       ? emitMarker(B, Marker::MarkDestroyed,
                                    {Event.Object, recordOrNull(C, B), B.getInt32(Event.How)})
                       : emitMarker(B, Marker::AmendMark, {Event.Object, B.getInt32(Event.How)});
  if (Event.How & VPTRSAN_DESTRUCTION_IS_OPEN) {
    B.SetInsertPoint(Mark);
    closeLater(B, Event.Object, Event);
  }
}

// Marks each member after its implicit destructor call, and removes the marks at the return.
void markMembers(Function &F, ClassInfo &Info) {
  SmallDenseMap<int64_t, const Class *> Members;
  int64_t Begin = INT64_MAX, End = 0;
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (Info.asNote(&I, Role::DestroyedMember)) {
      const Method &Note = Info.methodOf(*Call);
      const auto [OffsetText, SizeText] = StringRef(Note.Name).split(' ');
      int64_t Offset = 0, Size = 0;
      OffsetText.getAsInteger(10, Offset);
      SizeText.getAsInteger(10, Size);
      Members[Offset] = Note.Owner;
      Begin = std::min(Begin, Offset);
      End = std::max(End, Offset + Size);
    } else if (Call && Call->arg_size() == 1 && isDestructorSymbol(*Call->getCalledOperand())) {
      Calls.push_back(Call);
    }
  }
  if (Members.empty())
    return;
  IRBuilder<> B(F.getContext());
  for (CallBase *Call : Calls) {
    // A base is reached by bytes, and a member through its struct's type.
    auto *Step = dyn_cast<GetElementPtrInst>(Call->getArgOperand(0));
    if (!Step || !Step->getSourceElementType()->isStructTy() ||
        Step->getPointerOperand() != thisOf(F))
      continue;
    const auto Member =
        Members.find(Step->getPointerOffsetFrom(thisOf(F), F.getDataLayout()).value_or(-1));
    if (Member != Members.end() && moveAfter(B, *Call))
      emitMarker(
          B, Marker::MarkDestroyed,
          {Step, recordOrNull(Member->second, B), B.getInt32(VPTRSAN_DESTRUCTION_OF_MEMBER)});
  }
  for (BasicBlock &Block : F)
    if (isa<ReturnInst, ResumeInst>(Block.getTerminator())) {
      B.SetInsertPoint(Block.getTerminator());
      emitMarker(
          B, Marker::Unmark,
          {B.CreateConstGEP1_64(B.getInt8Ty(), F.getArg(0), Begin), B.getInt64(End - Begin)});
    }
}

} // namespace

void markDestructions(Module &M, ClassInfo &Info) {
  if (isFullMode() && Info.IsCxx) {
    Destroyers Finder(Info);
    SmallVector<Destruction> Events;
    for (Function &F : M)
      if (isChecked(F))
        append_range(Events, Finder.findIn(F));
    for_each(Events, markDestruction);
    for (Function &F : M)
      if (isChecked(F) && isDestructorSymbol(F))
        markMembers(F, Info);
  }
  for (Function &F : M)
    Info.removeNotes(F, {Role::Placement, Role::RecordedPlacement, Role::Destroyed,
                         Role::DestructorEntry, Role::DestroyedMember, Role::UsedClass});
}

void markDeletions(Function &F, ClassInfo &Info) {
  SmallVector<CallBase *> Calls;
  // One operator delete may call another, for an object that is marked already.
  if (isFullMode() && isChecked(F) && !isClassOperatorDelete(F))
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && isClassOperatorDelete(*Call))
        Calls.push_back(Call);
  for (CallBase *Call : Calls) {
    Value *Object = Call->getArgOperand(0);
    const CallInst *Note = Info.asNote(Object, Role::Deleted);
    IRBuilder<> B(Call);
    // The operator may read the object, as to find the start of its block.
    emitMarker(B, Marker::MarkDestroyed,
               {Object, recordOrNull(Note ? Info.methodOf(*Note).Owner : nullptr, B),
                B.getInt32(VPTRSAN_DESTRUCTION_DELETES | VPTRSAN_DESTRUCTION_IS_OPEN)});
    if (moveAfter(B, *Call))
      emitMarker(B, Marker::AmendMark, {Object, B.getInt32(0)});
  }
  Info.removeNotes(F, Role::Deleted);
}

} // namespace vptrsan
