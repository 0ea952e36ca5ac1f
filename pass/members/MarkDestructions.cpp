// MarkDestructions.cpp: marks the objects that are destroyed while their storage lives on.
#include "members/MarkDestructions.h"
#include "Options.h"
#include "cxxabi/ClangShapes.h"
#include "emit/RuntimeCalls.h"
#include "members/Destroyers.h"

namespace vptrsan {
namespace {

using tag::Role;

// Each element of an array that is marked again takes a call of its own.
constexpr int64_t MaxRemarkedElements = 16;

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

struct Member {
  int64_t Offset = 0, Size = 0, ElementSize = 0;
  const Class *Held = nullptr; // For an array, this is the class of its elements.
};

SmallVector<Member> findMembers(Function &F, ClassInfo &Info) {
  SmallVector<Member> Members;
  for (Instruction &I : instructions(F))
    if (const CallInst *Call = Info.asNote(&I, Role::DestroyedMember)) {
      const Method &Note = Info.methodOf(*Call);
      Members.push_back({Note.number(0), Note.number(1), Note.number(2), Note.Owner});
    }
  return Members;
}

// Returns whether a destructor call on `Object`, in the destructor `F`, is for the member.
bool isCallFor(const Member &Part, Value *Object, Function &F) {
  auto *Step = dyn_cast<GetElementPtrInst>(Object);
  if (!Step)
    return false;
  // The loop over an array starts at its end.
  if (const auto *Element = dyn_cast<PHINode>(Step->getPointerOperand()))
    return Element->getIncomingValue(0)->getPointerOffsetFrom(thisOf(F), dataLayoutOf(F)) ==
           Part.Offset + Part.Size;
  // A base is reached by bytes, and a member through its struct's type.
  return Part.Size == Part.ElementSize && Step->getSourceElementType()->isStructTy() &&
         Step->getPointerOperand() == thisOf(F) &&
         Step->getPointerOffsetFrom(thisOf(F), dataLayoutOf(F)) == Part.Offset;
}

void markMember(IRBuilder<> &B, Value *Object, const Member &Part) {
  emitMarker(B, Marker::MarkDestroyed,
             {Object, recordOrNull(Part.Held, B), B.getInt32(VPTRSAN_DESTRUCTION_OF_MEMBER)});
}

// `Members` is in the order of the offsets.
void unmarkAtExits(Function &F, ArrayRef<Member> Members) {
  const int64_t Begin = Members.front().Offset, End = Members.back().Offset + Members.back().Size;
  for (BasicBlock &Block : F)
    if (isa<ReturnInst, ResumeInst>(Block.getTerminator())) {
      IRBuilder<> B(Block.getTerminator());
      emitMarker(
          B, Marker::Unmark,
          {B.CreateConstGEP1_64(B.getInt8Ty(), F.getArg(0), Begin), B.getInt64(End - Begin)});
    }
}

// Marks each member after its implicit destructor call, and removes the marks at the return.
void markMembers(Function &F, ClassInfo &Info) {
  SmallVector<Member> Members = findMembers(F, Info);
  if (Members.empty())
    return;
  sort(Members, [](const Member &One, const Member &Other) { return One.Offset < Other.Offset; });
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && Call->arg_size() == 1 && isDestructorSymbol(*Call->getCalledOperand()))
      Calls.push_back(Call);
  IRBuilder<> B(F.getContext());
  for (CallBase *Call : Calls)
    for (const Member &Part : Members)
      if (isCallFor(Part, Call->getArgOperand(0), F) && moveAfter(B, *Call))
        markMember(B, Call->getArgOperand(0), Part);
  unmarkAtExits(F, Members);

  // A destructor that takes a VTT leaves the virtual bases to its caller, so the marks go on there.
  for (User *U : F.users()) {
    auto *Call = dyn_cast<CallBase>(U);
    Function *Caller = Call ? Call->getFunction() : nullptr;
    if (!Call || F.arg_size() != 2 || Call->getCalledFunction() != &F || !isChecked(*Caller) ||
        !isDestructorSymbol(*Caller) || Call->getArgOperand(0) != thisOf(*Caller) ||
        !moveAfter(B, *Call))
      continue;
    for (const Member &Part : Members) {
      const int64_t Stride = Part.ElementSize;
      for (int64_t At = 0; At < std::min(Part.Size, MaxRemarkedElements * Stride); At += Stride)
        markMember(B, B.CreateConstGEP1_64(B.getInt8Ty(), Call->getArgOperand(0), Part.Offset + At),
                   Part);
    }
    unmarkAtExits(*Caller, Members);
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
    Info.removeNotes(F, {Role::Placement, Role::PlacedCount, Role::RecordedPlacement,
                         Role::BitField, Role::Destroyed, Role::DestructorEntry,
                         Role::DestroyedMember, Role::UsedClass});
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
