// WatchContainers.cpp: tells the runtime when the size of a standard container changes.
//
// The runtime is called around each call of a member function, and not inside it. The function's
// code may be in a prebuilt library, or the linker may keep an uninstrumented file's copy of it.
#include "bounds/WatchContainers.h"
#include "Options.h"
#include "bounds/FindBuilders.h"
#include "cxxabi/ClangShapes.h"
#include "emit/RuntimeCalls.h"
#include "llvm/Transforms/Utils/Local.h"

namespace vptrsan {
namespace {

using tag::Operation;

constexpr StringLiteral AnnouncesAttribute = "vptrsan.announces_growth";

// The optimiser must assume that these calls write any memory. Otherwise it could move the last
// read of an element past the call that poisons it.
CallInst *callWatcher(IRBuilder<> &B, Function *Callee, ArrayRef<Value *> Arguments) {
  setDoesNotCapture(*Callee, 0);
  CallInst *Call = B.CreateCall(Callee, Arguments);
  Call->setCannotMerge();
  Call->setTailCallKind(CallInst::TCK_NoTail);
  exemptFromInlineCost(*Call);
  return Call;
}

void watchCall(CallBase &Call, const Method &Member) {
  Module &M = *Call.getModule();
  Value *Container = Call.getArgOperand(thisIndex(Call));
  IRBuilder<> B(&Call);
  Value *Type = B.getInt64(Member.ContainerType);
  if (Member.Operation == Operation::Appends)
    Type = callWatcher(B, RUNTIME_FUNCTION(M, __vptrsan_extend_container), {Container, Type});
  else if (Member.Operation == Operation::Changes)
    callWatcher(B, RUNTIME_FUNCTION(M, __vptrsan_open_container), {Container, Type});
  else if (Member.Operation == Operation::DestroysLast)
    callWatcher(B, RUNTIME_FUNCTION(M, __vptrsan_open_last_element), {Container, Type});
  const bool MayRelocate = Member.RelocatedType && (Member.Operation == Operation::Appends ||
                                                    Member.Operation == Operation::Changes);
  Value *OldBlock = MayRelocate ? B.CreateLoad(B.getInt64Ty(), Container) : nullptr;
  Instruction *After = instructionAfter(Call);
  if (!After)
    return;
  B.SetInsertPoint(After);
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  callWatcher(B, RUNTIME_FUNCTION(M, __vptrsan_close_container), {Container, Type});
  if (MayRelocate)
    callWatcher(B, RUNTIME_FUNCTION(M, __vptrsan_close_elements),
                {Container, B.getInt64(Member.RelocatedType), OldBlock});
  if (Member.Operation == Operation::Swaps)
    callWatcher(B, RUNTIME_FUNCTION(M, __vptrsan_close_container), {Call.getArgOperand(1), Type});
}

// libc++ annotates its containers itself under -fvptrsan-asan-compat. Those calls do not name the
// container, so a report could not be confirmed.
void dropAnnotations(Function &F) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && Call->getCalledOperand()->getName().starts_with("__sanitizer_annotate_"))
      Calls.push_back(Call);
  for (CallBase *Call : Calls)
    (isa<InvokeInst>(Call) ? changeToCall(cast<InvokeInst>(Call)) : Call)->eraseFromParent();
}

// Returns false if the function has a call that may add elements, and that the clang plugin has not
// described.
bool watchCallsIn(Function &F, ClassInfo &Info) {
  const Method &Caller = Info.methodOf(F);
  bool KnowsAll = true;
  SmallVector<std::pair<CallBase *, const Method *>> Calls;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee || !isContainerMember(*Callee))
      continue;
    const Method &Member = Info.methodOf(*Call);
    // A container's members call each other in the middle of a change.
    if (isContainerMember(F) &&
        (!Caller.ContainerClass || Caller.ContainerClass == Member.ContainerClass))
      continue;
    KnowsAll &= Member.Operation != Operation::None || !isGrowingMember(*Callee);
    if (!is_contained({Operation::None, Operation::Other, Operation::Indexes, Operation::GetsLast},
                      Member.Operation))
      Calls.emplace_back(Call, &Member);
  }
  for (const auto &[Call, Member] : reverse(Calls))
    watchCall(*Call, *Member);
  return KnowsAll;
}

} // namespace

void watchContainers(Module &M, ClassInfo &Info) {
  SmallVector<Function *> Definitions;
  for (Function &F : M)
    if (!F.isDeclaration())
      Definitions.push_back(&F);
  for (Function *F : Definitions)
    if (isStandardFunction(*F) && (isFullMode() || imitatesAsan()))
      dropAnnotations(*F);
  if (!isFullMode())
    return;
  if (Info.IsCxx)
    findBuilders(M);
  bool KnowsAll = true;
  for (Function *F : Definitions) {
    KnowsAll &= watchCallsIn(*F, Info);
    // A call through a member pointer is not announced, so the callee must keep its own frame.
    if (isGrowingMember(*F) && F->hasAddressTaken()) {
      F->removeFnAttr(Attribute::AlwaysInline);
      F->addFnAttr(Attribute::NoInline);
    }
  }
  // Any function may be inlined into any other, so one that is unsure counts against all.
  for (Function *F : Definitions)
    if (KnowsAll && !isContainerMember(*F))
      F->addFnAttr(AnnouncesAttribute);
}

// The branch is added only now, so that it gets no coverage counter and hinders no inlining.
void skipSettledContainers(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getCalledOperand()->getName() == "__vptrsan_close_container" &&
        !isa<Constant>(Call->getArgOperand(1)))
      Calls.push_back(Call);
  for (CallInst *Call : reverse(Calls)) {
    IRBuilder<> B(Call);
    Instruction *End = emitColdBlock(
        B, B.CreateICmpNE(Call->getArgOperand(1), B.getInt64(VPTRSAN_CONTAINER_IS_SETTLED)));
    Call->moveBefore(*End->getParent(), End->getIterator());
  }
}

bool announcesGrowth(const Function &F) { return F.hasFnAttribute(AnnouncesAttribute); }

} // namespace vptrsan
