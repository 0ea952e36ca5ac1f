// PrepareFunctions.cpp: keeps the optimiser from hiding errors, or from making up accesses.
#include "memory/PrepareFunctions.h"
#include "Options.h"
#include "cxxabi/Itanium.h"
#include "emit/RuntimeCalls.h"
#include "memory/FindAccesses.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace vptrsan {
namespace {

bool optsOut(const Function &F) {
  const DISubprogram *Source = F.getSubprogram();
  return F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation) ||
         F.hasFnAttribute(Attribute::Naked) ||
         (imitatesAsan() && !F.hasFnAttribute(Attribute::SanitizeAddress)) || isIgnored("fun", F) ||
         isIgnored("src", F.getParent()->getSourceFileName()) ||
         (Source && isIgnored("src", Source->getFilename()));
}

// The wrappers see to this themselves, but the CMake package may not see every flag.
bool hasOtherHeap(const Function &F) {
  return (F.hasFnAttribute(Attribute::SanitizeAddress) && !imitatesAsan()) ||
         F.hasFnAttribute(Attribute::SanitizeThread) ||
         F.hasFnAttribute(Attribute::SanitizeMemory) ||
         F.hasFnAttribute(Attribute::SanitizeHWAddress);
}

bool releasesMemory(const Function &F) {
  return F.getName() == "free" || isGlobalOperatorDelete(F);
}

bool allocatesMemory(const Function &F) {
  return F.hasFnAttribute(Attribute::AllocKind) || isGlobalOperatorNew(F);
}

// On a constant array with no terminator, LLVM folds these into a read of one byte too many.
bool isFoldedUnsafely(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && is_contained({"strndup", "strncat", "__strncat_chk"}, Callee->getName());
}

void prepareCall(CallBase &Call) {
  const bool Releases = Call.getCalledFunction() && releasesMemory(*Call.getCalledFunction());
  if (Releases)
    Call.setCannotMerge();
  if (auto *Plain = dyn_cast<CallInst>(&Call); Releases && Plain && !Plain->isMustTailCall())
    Plain->setTailCallKind(CallInst::TCK_NoTail);
  // A builtin release lets a block's last writes, and often the block itself, be optimised away.
  if (isFullMode() && (Releases || isFoldedUnsafely(Call))) {
    Call.removeFnAttr(Attribute::Builtin);
    Call.addFnAttr(Attribute::NoBuiltin);
  }
}

// The runtime checks a library call's pointers only if the call is made. Link-time optimisation
// comes after the checks, and would expand some calls into plain accesses.
bool mustStayACall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Callee->isIntrinsic() ||
      markerOf(&Call) != Marker::None || sizeOfExpandedComparison(Call))
    return false;
  return any_of(Call.args(), [](const Use &U) { return U->getType()->isPointerTy(); });
}

} // namespace

void prepareFunction(Function &F) {
  if (isFullMode() && hasOtherHeap(F))
    report_fatal_error(
        "vptrsan's full mode cannot be combined with a sanitizer that has its own "
        "heap; use its objects mode, as in vptrsan_enable(TARGET -fsanitize=address)",
        /*gen_crash_diag=*/false);
  F.addFnAttr("frame-pointer", "all"); // Recorded stacks come from frame pointers.
  const bool IsChecked = !optsOut(F);
  for (Instruction &I : instructions(F)) {
    if (!IsChecked && I.mayReadOrWriteMemory())
      exemptAccess(I); // Even where it is inlined.
    if (auto *Call = dyn_cast<CallBase>(&I))
      prepareCall(*Call);
  }
  if (IsChecked) {
    markChecked(F);
    // This forbids speculative loads, which may touch memory that the source never does.
    if (isFullMode())
      F.addFnAttr(Attribute::SanitizeAddress);
  }
}

void hideAllocator(Function &F) {
  // LLVM 22 goes by this even where the call is not a builtin.
  if (releasesMemory(F))
    F.removeFnAttr(Attribute::AllocKind);
  if (!allocatesMemory(F))
    return;
  // A read outside a block that is known to be fresh would be folded to what a new block holds.
  F.removeRetAttr(Attribute::NoAlias);
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U); Call && Call->getCalledOperand() == &F)
      Call->removeRetAttr(Attribute::NoAlias);
}

void finishFunction(Function &F) {
  if (isFullMode() || imitatesAsan())
    F.removeFnAttr(Attribute::SanitizeAddress);
  if (isFullMode() && isChecked(F))
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && mustStayACall(*Call))
        Call->addFnAttr(Attribute::NoBuiltin);
}

} // namespace vptrsan
