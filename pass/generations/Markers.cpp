// Markers.cpp: the calls that stand for events on generations until they are lowered.
#include "generations/Markers.h"
#include "emit/RuntimeCalls.h"

namespace vptrsan {
namespace {

// The name goes on with a letter that stands for the event.
constexpr StringLiteral Prefix = "__vptrsan_generation_event.";

void describe(Function &F, Event Kind) {
  F.addFnAttr(Attribute::WillReturn);
  F.addFnAttr(Attribute::NoFree);
  F.addFnAttr(Attribute::NoSync);
  if (Kind == Event::Drop) {
    F.setDoesNotAccessMemory();
    F.addFnAttr(Attribute::Speculatable);
  } else if (Kind < Event::Load) {
    F.setOnlyAccessesInaccessibleMemory();
    F.addFnAttr(Attribute::NoMerge);
  } else {
    F.setOnlyReadsMemory(); // The checks of the accesses around it may still be merged.
  }
  for (const Argument &Parameter : F.args())
    if (Kind >= Event::End && Parameter.getType()->isPointerTy())
      setDoesNotCapture(F, Parameter.getArgNo());
}

Value *transferField(IRBuilder<> &B, size_t Offset) {
  Type *Transfer = ArrayType::get(B.getInt64Ty(), sizeof(vptrsan_transfer) / sizeof(uint64_t));
  return B.CreateConstGEP1_64(B.getInt8Ty(), threadLocalOf(B, "__vptrsan_transfer", Transfer),
                              Offset);
}

} // namespace

CallInst *emitEvent(IRBuilder<> &B, Event Kind, ArrayRef<Value *> Operands) {
  SmallVector<Type *> Types;
  for (const Value *Operand : Operands)
    Types.push_back(Operand->getType());
  Type *Result = Kind <= Event::Drop   ? Types[0]
                 : Kind == Event::Load ? B.getInt64Ty()
                                       : B.getVoidTy();
  Function *F = declareRuntime(*B.GetInsertBlock()->getModule(),
                               Prefix + Twine(static_cast<char>('a' + static_cast<int>(Kind))),
                               FunctionType::get(Result, Types, false));
  if (!F->willReturn())
    describe(*F, Kind);
  CallInst *Call = B.CreateCall(F, Operands);
  if (Kind < Event::Load)
    exemptFromInlineCost(*Call);
  return Call;
}

Event eventOf(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->getName().starts_with(Prefix)
             ? static_cast<Event>(Callee->getName().back() - 'a')
             : Event::None;
}

Value *loadTransfer(IRBuilder<> &B, Type *Field, size_t Offset) {
  LoadInst *Load = B.CreateLoad(Field, transferField(B, Offset));
  exemptAccess(*Load);
  return Load;
}

void storeTransfer(IRBuilder<> &B, Value *Stored, size_t Offset) {
  exemptAccess(*B.CreateStore(Stored, transferField(B, Offset)));
}

} // namespace vptrsan
