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

// Returns whether another sanitizer with its own heap instruments the function. The wrappers avoid
// that combination themselves, but the CMake package may not see every flag.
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

// Returns whether LLVM may fold the call wrongly. On a constant array with no terminator, it turns
// these functions into a read of one byte too many.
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
  // If a free or a delete is a builtin, the optimiser may remove the block's last writes, and often
  // the block itself, together with any error in them.
  if (isFullMode() && (Releases || isFoldedUnsafely(Call))) {
    Call.removeFnAttr(Attribute::Builtin);
    Call.addFnAttr(Attribute::NoBuiltin);
  }
}

// Returns whether a library call must not be expanded, because only its interceptor checks its
// pointers. Link-time optimisation runs after the checks are added, and would turn some such calls
// into unchecked accesses.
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
      exemptAccess(I); // This lasts even if the function is inlined.
    if (auto *Call = dyn_cast<CallBase>(&I))
      prepareCall(*Call);
  }
  if (IsChecked) {
    markChecked(F);
    // This attribute forbids speculative loads, which may touch memory that the source never does.
    if (isFullMode())
      F.addFnAttr(Attribute::SanitizeAddress);
  }
}

void hideAllocator(Function &F) {
  // LLVM 22 recognizes a free by this attribute even where the call is not a builtin.
  if (releasesMemory(F))
    F.removeFnAttr(Attribute::AllocKind);
  if (!allocatesMemory(F))
    return;
  // With `noalias`, the optimiser knows that the block is new. It would then fold a read outside
  // the block to the value that a new block holds.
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
