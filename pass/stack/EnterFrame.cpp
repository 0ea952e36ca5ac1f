// EnterFrame.cpp: emits the code that writes the header of a block of guarded locals.
#include "stack/EnterFrame.h"
#include "emit/RuntimeCalls.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vptrsan {
namespace {

CallInst *enterByCall(IRBuilder<> &B, const FrameEntry &Entry) {
  Module &M = *Entry.Block->getModule();
  SmallVector<Value *, 3> Arguments = {Entry.Description, Entry.Block};
  Function *Enter = RUNTIME_FUNCTION(M, __vptrsan_enter_frame);
  if (Entry.MayOutlive && Entry.Block->getAlign() > VPTRSAN_FRAME_UNIT) {
    Enter = RUNTIME_FUNCTION(M, __vptrsan_enter_aligned_escaping_frame);
    Arguments.push_back(B.getInt64(Entry.Block->getAlign().value()));
  } else if (Entry.MayOutlive && Entry.Size <= VPTRSAN_MAX_SIZED_FRAME) {
    Enter = declareRuntime(M, "__vptrsan_enter_escaping_frame" + Twine(Entry.Size),
                           Enter->getFunctionType());
  } else if (Entry.MayOutlive) {
    Enter = RUNTIME_FUNCTION(M, __vptrsan_enter_escaping_frame);
  }
  return callByConvention(B, CallingConv::PreserveMost, Enter, Arguments);
}

Value *fieldAt(IRBuilder<> &B, Value *Base, size_t Offset) {
  return B.CreateConstGEP1_64(B.getInt8Ty(), Base, Offset);
}

// The stores are volatile because link-time optimisation would take those to the block for dead
// ones.
void storeEntry(IRBuilder<> &B, Value *To, const FrameEntry &Entry, Value *Code) {
  B.CreateStore(Entry.Block, fieldAt(B, To, offsetof(vptrsan_frame_entry, block)), true);
  B.CreateStore(Entry.Description, fieldAt(B, To, offsetof(vptrsan_frame_entry, frame)), true);
  B.CreateStore(Code, fieldAt(B, To, offsetof(vptrsan_frame_entry, pc)), true);
}

void storeSeal(IRBuilder<> &B, Value *Block, Value *History) {
  Type *Half = B.getInt32Ty();
  Value *FramePointer = B.CreateIntrinsic(Intrinsic::frameaddress, B.getPtrTy(), B.getInt32(0));
  Value *Distance =
      B.CreateSub(B.CreatePtrToInt(FramePointer, Half), B.CreatePtrToInt(Block, Half));
  B.CreateStore(Distance, fieldAt(B, Block, VPTRSAN_FRAME_OWNER_OFFSET), true);

  Value *Counter = B.CreateLoad(B.getPtrTy(),
                                fieldAt(B, History, offsetof(vptrsan_frame_history, abandonments)));
  Value *ReturnAddress = B.CreateLoad(Half, fieldAt(B, FramePointer, sizeof(void *)));
  Value *Sum = B.CreateAdd(ReturnAddress, B.CreateLoad(Half, Counter));
  Value *Group = B.CreateLoad(Half, fieldAt(B, History, offsetof(vptrsan_frame_history, group)));
  B.CreateStore(B.CreateAdd(B.CreateMul(Sum, B.getInt32(VPTRSAN_FRAME_GROUPS)), Group),
                fieldAt(B, Block, VPTRSAN_FRAME_OWNER_OFFSET + sizeof(uint32_t)), true);
}

void enterInline(IRBuilder<> &B, const FrameEntry &Entry, Value *History) {
  Value *Code = currentCode(B);
  storeEntry(B, Entry.Block, Entry, Code);
  storeSeal(B, Entry.Block, History);
  if (!Entry.MayOutlive)
    return;
  Value *Counter = fieldAt(B, History, offsetof(vptrsan_frame_history, count));
  Value *Count = B.CreateLoad(B.getInt64Ty(), Counter);
  B.CreateStore(B.CreateAdd(Count, B.getInt64(1)), Counter);
  Value *Next = B.CreateGEP(ArrayType::get(B.getInt8Ty(), sizeof(vptrsan_frame_entry)),
                            fieldAt(B, History, offsetof(vptrsan_frame_history, entries)),
                            B.CreateAnd(Count, VPTRSAN_FRAME_HISTORY_LENGTH - 1));
  storeEntry(B, Next, Entry, Code);
}

} // namespace

Value *enterFrame(IRBuilder<> &B, const FrameEntry &Entry) {
  // Unoptimised code gains nothing from the longer form, and debuggers take the call for the
  // prologue.
  if (Entry.Block->getFunction()->hasOptNone()) {
    CallInst *Call = enterByCall(B, Entry);
    return Entry.MayOutlive ? static_cast<Value *>(Call) : Entry.Block;
  }
  const DebugLoc Location = B.getCurrentDebugLocation();
  const auto MoveTo = [&](BasicBlock::iterator Next) {
    B.SetInsertPoint(Next->getParent(), Next);
    B.SetCurrentDebugLocation(Location);
  };
  Value *History =
      B.CreateLoad(B.getPtrTy(), threadLocalOf(B, "__vptrsan_frame_history", B.getPtrTy()));
  const BasicBlock::iterator Rest = B.GetInsertPoint();
  Instruction *Inline = nullptr, *Slow = nullptr;
  SplitBlockAndInsertIfThenElse(B.CreateIsNotNull(History), Rest, &Inline, &Slow,
                                weightsFor(B.getContext(), true));
  for (Instruction *Branch :
       {Inline, Slow, Inline->getParent()->getSinglePredecessor()->getTerminator()})
    Branch->setDebugLoc(Location);
  MoveTo(Inline->getIterator());
  enterInline(B, Entry, History);
  MoveTo(Slow->getIterator());
  CallInst *Call = enterByCall(B, Entry);
  MoveTo(Rest);
  if (!Entry.MayOutlive)
    return Entry.Block;
  PHINode *Base = B.CreatePHI(B.getPtrTy(), 2);
  Base->addIncoming(Entry.Block, Inline->getParent());
  Base->addIncoming(Call, Slow->getParent());
  return Base;
}

} // namespace vptrsan
