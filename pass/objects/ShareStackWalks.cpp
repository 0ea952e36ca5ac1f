// ShareStackWalks.cpp: passes each lifetime marker the result of the previous one. A function's
// callers stay the same while it runs, so the runtime needs to walk them only once.
#include "objects/ShareStackWalks.h"
#include "emit/RuntimeCalls.h"
#include "objects/ChooseInlineEvents.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

namespace vptrsan {

void shareStackWalks(Function &F) {
  // A coroutine is resumed by other callers, and setjmp's second return may restore a stale value.
  if (F.isPresplitCoroutine() || F.callsFunctionThatReturnsTwice())
    return;
  IntegerType *Word = Type::getInt64Ty(F.getContext());
  SSAUpdater Callers;
  Callers.Initialize(Word, "callers");
  Callers.AddAvailableValue(&F.getEntryBlock(), ConstantInt::get(Word, 0));
  SmallVector<CallInst *> Firsts;
  for (BasicBlock &Block : F) {
    CallInst *Last = nullptr;
    for (Instruction &I : Block) {
      if (!walksStack(markerOf(&I)) || inlineEventOf(I) == InlineEvent::OnLocal)
        continue;
      auto *Call = cast<CallInst>(&I);
      if (Last)
        Call->setArgOperand(Call->arg_size() - 1, Last);
      else if (!Block.isEntryBlock())
        Firsts.push_back(Call);
      Last = Call;
    }
    if (Last)
      Callers.AddAvailableValue(&Block, Last);
  }
  for (CallInst *Call : Firsts)
    Call->setArgOperand(Call->arg_size() - 1, Callers.GetValueInMiddleOfBlock(Call->getParent()));
}

} // namespace vptrsan
