// BypassPools.cpp: lets the heap serve the calls of a class's own operator new and operator delete.
#include "objects/BypassPools.h"
#include "Options.h"
#include "emit/RuntimeCalls.h"
#include "objects/ClassInfo.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vptrsan {
namespace {

using Operator = enum ClassOperator::Form;

Operator operatorOf(const Function *F) {
  const ClassOperator Found = classOperatorOf(F);
  const bool IsNew = Found.Form == Operator::New || Found.Form == Operator::AlignedNew;
  return IsNew && isIgnored("type", Found.ClassName) ? Operator::None : Found.Form;
}

// Returns whether an object of a VPTRSAN_KEEP_POOL class is constructed in `Block`. It follows
// offsets and phi nodes, because an array's elements are constructed in a loop, past its cookie.
bool constructsKeeper(const Value &Block, ClassInfo &Info, SmallPtrSetImpl<const Value *> &Seen) {
  return Seen.insert(&Block).second && any_of(Block.users(), [&](const User *U) {
           if (const auto *Call = dyn_cast<CallBase>(U))
             return Info.methodOf(*Call).KeepsPool;
           return isa<GetElementPtrInst, PHINode>(U) && constructsKeeper(*U, Info, Seen);
         });
}

// Returns whether this allocation stays in its pool. Either the operator's class or the class that
// is constructed may ask for that.
bool keepsPool(CallBase &New, ClassInfo &Info) {
  SmallPtrSet<const Value *, 8> Seen;
  return Info.methodOf(New).KeepsPool || constructsKeeper(New, Info, Seen);
}

// Makes `Call` happen only if `Needed`. Otherwise its result, if it has one, is `Instead`.
void callOnlyIf(CallBase &Call, Value *Needed, Value *Instead) {
  BasicBlock *Head = Call.getParent();
  BasicBlock *Original = Head->splitBasicBlock(&Call);
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  BasicBlock *Join = Invoke ? SplitEdge(Original, Invoke->getNormalDest())
                            : Original->splitBasicBlock(Call.getNextNode());
  Head->getTerminator()->eraseFromParent();
  IRBuilder<>(Head).CreateCondBr(Needed, Original, Join);
  if (!Instead)
    return;
  PHINode *Result = IRBuilder<>(Join, Join->begin()).CreatePHI(Call.getType(), 2);
  Call.replaceAllUsesWith(Result);
  Result->addIncoming(&Call, Original);
  Result->addIncoming(Instead, Head);
}

Value *isPoolsOwn(IRBuilder<> &B, Value *Block) {
  Module &M = *B.GetInsertBlock()->getModule();
  return B.CreateIsNull(B.CreateCall(RUNTIME_FUNCTION(M, __vptrsan_bypass_delete), Block));
}

// Makes a class's operator delete itself give a heap block back to the heap, because uninstrumented
// code may call it with one.
void guardDefinition(Function &F) {
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *IsHandled = B.CreateNot(isPoolsOwn(B, F.getArg(0)));
  Instruction *End = SplitBlockAndInsertIfThen(IsHandled, B.GetInsertPoint(), /*Unreachable=*/true);
  IRBuilder<>(End).CreateRetVoid();
  End->eraseFromParent();
}

} // namespace

void bypassPools(Function &F, ClassInfo &Info) {
  if (!bypassesPools())
    return;
  SmallVector<std::pair<CallBase *, Operator>> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (const Operator Kind = operatorOf(Call->getCalledFunction()); Kind != Operator::None)
        Calls.emplace_back(Call, Kind);
  const Operator Own = operatorOf(&F);
  for (auto [Call, Kind] : Calls) {
    IRBuilder<> B(Call);
    if (Kind == Operator::Delete) {
      callOnlyIf(*Call, isPoolsOwn(B, Call->getArgOperand(0)), nullptr);
    } else if (Own == Operator::None && !keepsPool(*Call, Info)) {
      // Without an alignment argument, pass 0. All that is known then is that the alignment divides
      // the size.
      Value *Alignment = Kind == Operator::AlignedNew ? Call->getArgOperand(1) : B.getInt64(0);
      Value *Block = B.CreateCall(RUNTIME_FUNCTION(*F.getParent(), __vptrsan_bypass_new),
                                  {Call->getArgOperand(0), Alignment});
      callOnlyIf(*Call, B.CreateIsNull(Block), Block);
    }
  }
  if (Own == Operator::Delete)
    guardDefinition(F);
}

} // namespace vptrsan
