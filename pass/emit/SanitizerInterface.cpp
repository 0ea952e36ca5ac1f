// SanitizerInterface.cpp: makes the program's own definitions of sanitizer functions work as they
// do under AddressSanitizer, whose runtime is linked into the executable.
#include "emit/SanitizerInterface.h"
#include "emit/RuntimeCalls.h"
#include "emit/Tables.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace vptrsan {
namespace {

// Returns whether the runtime calls a function of this name if the program defines one.
bool isHook(StringRef Name) {
  return is_contained({"__asan_default_options", "__asan_default_suppressions", "__asan_on_error",
                       "__lsan_default_options", "__lsan_default_suppressions",
                       "__lsan_is_turned_off", "__sanitizer_free_hook", "__sanitizer_malloc_hook",
                       "__sanitizer_ignore_free_hook", "__vptrsan_default_options"},
                      Name) ||
         Name.starts_with("__sanitizer_weak_hook_");
}

// Returns whether this is a weak stand-in for a sanitizer function. Programs define such stubs so
// that they also link without a sanitizer.
bool isWeakStub(const Function &F) {
  const StringRef Name = F.getName();
  return F.hasWeakLinkage() && !F.isVarArg() &&
         (Name.starts_with("__asan_") || Name.starts_with("__lsan_") ||
          Name.starts_with("__sanitizer_")) &&
         !Name.starts_with("__sanitizer_cov_") && !Name.starts_with("__sanitizer_weak_hook_");
}

// Makes the stub call the runtime's function of the same name, if there is one. The stub would hide
// that function otherwise, because the linker prefers a weak definition to a shared library's.
void forwardToRuntime(Function &Stub) {
  Module &M = *Stub.getParent();
  IRBuilder<> B(&*Stub.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  locateAt(B, *B.GetInsertPoint());
  GlobalVariable *Known = makeRecord(M, B.getInt64Ty(), "interface");
  Known->setInitializer(B.getInt64(0));
  Known->setConstant(false);
  Value *Real = B.CreateCall(RUNTIME_FUNCTION(M, __vptrsan_find_interface),
                             {B.CreateGlobalString(Stub.getName(), "__vptrsan_name"), Known});
  Instruction *End =
      SplitBlockAndInsertIfThen(B.CreateIsNotNull(Real), B.GetInsertPoint(), /*Unreachable=*/true);
  B.SetInsertPoint(End);
  const SmallVector<Value *> Arguments(make_pointer_range(Stub.args()));
  CallInst *Call = B.CreateCall(Stub.getFunctionType(), Real, Arguments);
  Call->setTailCallKind(CallInst::TCK_MustTail);
  B.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  End->eraseFromParent();
}

} // namespace

void connectSanitizerInterface(Function &F) {
  if (F.getName() == "__sanitizer_report_error_summary" && !F.hasLocalLinkage()) {
    appendToUsed(*F.getParent(), GlobalAlias::create(GlobalValue::WeakAnyLinkage,
                                                     "__vptrsan_report_error_summary", &F));
  } else if (isHook(F.getName()) && !F.hasLocalLinkage()) {
    F.setVisibility(GlobalValue::DefaultVisibility);
    appendToUsed(*F.getParent(), &F);
  } else if (isWeakStub(F)) {
    forwardToRuntime(F);
  }
}

} // namespace vptrsan
