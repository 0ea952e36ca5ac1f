// MarkGenerations.cpp: turns the clang plugin's notes on generations into markers.
#include "generations/MarkGenerations.h"
#include "Options.h"
#include "emit/Paths.h"
#include "emit/RuntimeCalls.h"
#include "generations/Markers.h"
#include "llvm/Analysis/ValueTracking.h"

namespace vptrsan {
namespace {

using tag::Role;

constexpr Role Roles[] = {Role::NewGeneration, Role::NewExpression, Role::Rebuilt,
                          Role::GenerationEnd, Role::Untyped,       Role::Lent};

// Makes all later code use a marker's result in place of its first operand.
void interpose(IRBuilder<> &B, Event Kind, ArrayRef<Value *> Operands) {
  CallInst *Call = emitEvent(B, Kind, Operands);
  Operands[0]->replaceUsesWithIf(Call, [&](const Use &U) { return U.getUser() != Call; });
}

// `Result` is the value of a new-expression, which is a phi if the operator may return null.
void beginAtOperator(Value *Result, Constant *Record) {
  if (auto *Choice = dyn_cast<PHINode>(Result)) {
    for (Value *Incoming : SmallVector<Value *>(Choice->incoming_values()))
      beginAtOperator(Incoming, Record);
    return;
  }
  auto *New = dyn_cast<CallBase>(Result);
  if (Instruction *Next = New ? instructionAfter(*New) : nullptr) {
    IRBuilder<> B(Next);
    B.SetCurrentDebugLocation(New->getDebugLoc());
    interpose(B, Event::Begin, {New, Record});
  }
}

void renewVariable(IRBuilder<> &B, CallInst &Begin, ClassInfo &Info) {
  Value *Address = Begin.getArgOperand(0);
  while (Info.isNote(Address) || eventOf(Address) == Event::Drop)
    Address = cast<CallInst>(Address)->getArgOperand(0);
  if (auto *Load = dyn_cast<LoadInst>(Address); Load && isa<AllocaInst>(Load->getPointerOperand()))
    B.CreateStore(&Begin, Load->getPointerOperand());
}

void markNote(CallInst &Note, const Method &Is, ClassInfo &Info) {
  IRBuilder<> B(&Note);
  Value *Pointer = Note.getArgOperand(0);
  if (Pointer->getType() != B.getPtrTy())
    return;
  if (Is.Role == Role::NewExpression) {
    beginAtOperator(Pointer, Is.Owner->Record);
  } else if (Is.Role == Role::NewGeneration) {
    CallInst *Begin = emitEvent(B, Event::Begin, {Pointer, Is.Owner->Record});
    Note.setArgOperand(0, Begin);
    if (!Is.Name.empty())
      renewVariable(B, *Begin, Info);
  } else if (Is.Role == Role::Untyped) {
    Note.setArgOperand(0, emitEvent(B, Event::Drop, Pointer));
  } else if (Is.Role == Role::Rebuilt) {
    emitEvent(B, Event::Rebuild, Pointer);
  } else if (Is.Role == Role::Lent) {
    callByConvention(B, CallingConv::PreserveMost,
                     RUNTIME_FUNCTION(*Note.getModule(), __vptrsan_copy_generations),
                     {Pointer, ConstantPointerNull::get(B.getPtrTy()), B.getInt64(Is.number(0))});
  } else {
    const auto Size = static_cast<uint16_t>(std::min<int64_t>(Is.number(1), UINT16_MAX));
    const Path Named{VPTRSAN_PATH_CALLS | VPTRSAN_PATH_DESTROYS,
                     {{static_cast<uint32_t>(Is.number(0)), Size, 0, 0, 0}},
                     "its destructor"};
    emitEvent(B, Event::End, {Pointer, emitPath(*Note.getModule(), Named.bytes())});
  }
}

bool isUseless(const Instruction &Marker, Event Kind) {
  // A pool may destroy an object by the address of its slot, in a local array.
  if (Kind == Event::End)
    return isa<AllocaInst>(Marker.getOperand(0)->stripInBoundsConstantOffsets());
  const Value *Object = getUnderlyingObject(Marker.getOperand(0));
  return Kind < Event::Load &&
         (isa<AllocaInst, Constant>(Object) || eventOf(Object) == Event::Drop);
}

} // namespace

void markGenerations(Function &F, ClassInfo &Info) {
  if (checksRecycled() && Info.IsCxx) {
    F.addFnAttr(CarriesAttribute);
    SmallVector<CallInst *> Notes;
    for (Instruction &I : instructions(F))
      if (Info.isNote(&I) && is_contained(Roles, Info.methodOf(cast<CallInst>(I)).Role))
        Notes.push_back(cast<CallInst>(&I));
    for (CallInst *Note : Notes)
      markNote(*Note, Info.methodOf(*Note), Info);
    // A delete expression makes its pointer untyped with no cast.
    if (isClassOperatorDelete(F) || isGlobalOperatorDelete(F)) {
      IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      interpose(B, Event::Drop, F.getArg(0));
    }
  }
  Info.removeNotes(F, Roles);
}

bool pruneGenerationMarkers(Function &F) {
  if (!checksRecycled())
    return false;
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    const Event Kind = eventOf(&I);
    if (Kind <= Event::Begin || !isUseless(I, Kind))
      continue;
    if (Kind == Event::Drop)
      I.replaceAllUsesWith(I.getOperand(0));
    I.eraseFromParent();
    Changed = true;
  }
  return Changed;
}

} // namespace vptrsan
