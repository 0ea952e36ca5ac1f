// DescribeFrames.cpp: gives the runtime the facts by which it tells a frame's poison from poison
// that an earlier frame left at the same addresses.
#include "stack/DescribeFrames.h"
#include "Options.h"
#include "bounds/FindBuilders.h"
#include "bounds/WatchContainers.h"
#include "cxxabi/Itanium.h"
#include "emit/RuntimeCalls.h"
#include "stack/FindLocals.h"
#include "llvm/IR/MDBuilder.h"

namespace vptrsan {
namespace {

// Returns whether the call may pass an argument on the stack. Such an argument lies unguarded in
// the caller's frame, and the callee may hand out its address.
bool mayPassArgumentsInMemory(const CallBase &Call) {
  constexpr unsigned ArgumentRegisters = 6;
  const auto NeedsMemory = [&](const Use &Argument) {
    const Type *Passed = Argument->getType();
    return Call.isByValArgument(Call.getArgOperandNo(&Argument)) ||
           !(Passed->isIntOrPtrTy() || Passed->isFloatingPointTy()) ||
           Passed->getScalarSizeInBits() > 64;
  };
  return !isa<IntrinsicInst>(Call) &&
         (Call.arg_size() > ArgumentRegisters || any_of(Call.args(), NeedsMemory));
}

// Returns whether the code generator may turn the instruction into a library call, and give that a
// temporary in the frame. It does so for llvm.frexp, llvm.modf and a misaligned atomic access.
bool mayLendTemporary(const Instruction &I) {
  if (isa<IntrinsicInst>(I))
    return I.getType()->isStructTy() && I.getType()->getStructElementType(0)->isFPOrFPVectorTy();
  const auto IsMisaligned = [&](Align Known, Type *Accessed) {
    return Known.value() < dataLayoutOf(I).getTypeStoreSize(Accessed);
  };
  if (const auto *Change = dyn_cast<AtomicRMWInst>(&I))
    return IsMisaligned(Change->getAlign(), Change->getType());
  if (const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    return IsMisaligned(Exchange->getAlign(), Exchange->getNewValOperand()->getType());
  auto *Access = const_cast<Instruction *>(&I);
  return isa<LoadInst, StoreInst>(I) && I.isAtomic() &&
         IsMisaligned(getLoadStoreAlignment(Access), getLoadStoreType(Access));
}

bool hasShortOffsets(const Module &M) {
  return M.getCodeModel() != CodeModel::Medium && M.getCodeModel() != CodeModel::Large;
}

} // namespace

void listFunction(Function &F, const Locals &Variables) {
  const bool LendsUnguardedMemory =
      F.isVarArg() || Variables.HasUnguardable || any_of(instructions(F), [](const Instruction &I) {
        const auto *Call = dyn_cast<CallBase>(&I);
        return (Call && mayPassArgumentsInMemory(*Call)) || mayLendTemporary(I);
      });
  const unsigned Flags = (LendsUnguardedMemory ? 0 : VPTRSAN_FUNCTION_GUARDS_LOCALS) |
                         (announcesGrowth(F) ? VPTRSAN_FUNCTION_ANNOUNCES_GROWTH : 0) |
                         (onlyBuildsObjects(F) ? VPTRSAN_FUNCTION_ONLY_BUILDS : 0);
  if (!Flags || !hasShortOffsets(*F.getParent()) || F.hasMetadata(LLVMContext::MD_pcsections))
    return;
  // This metadata makes the code generator emit a struct vptrsan_function for the function.
  Constant *Word = ConstantInt::get(Type::getInt32Ty(F.getContext()), Flags);
  F.setMetadata(LLVMContext::MD_pcsections,
                MDBuilder(F.getContext()).createPCSections({{VPTRSAN_FUNCTION_SECTION, {Word}}}));
  // Link-time optimisation inlines only between functions that agree on this attribute, so it
  // brings no unguarded local into this frame.
  if (!LendsUnguardedMemory)
    F.addFnAttr(Attribute::SanitizeAddress);
}

void noteAbandonedFrames(Function &F) {
  if (!isFullMode())
    return;
  SmallVector<Instruction *> Places;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      continue;
    const StringRef Callee = Call->getCalledOperand()->getName();
    if (throwsOrCatches(*Call) || (Call->doesNotReturn() && Callee.contains("longjmp")))
      Places.push_back(Call);
    else if (isa<CallInst>(Call) && Call->hasFnAttr(Attribute::ReturnsTwice))
      Places.push_back(Call->getNextNode());
  }
  for (Instruction *Before : Places)
    IRBuilder<>(Before).CreateCall(RUNTIME_FUNCTION(*F.getParent(), __vptrsan_abandon_frames));
}

} // namespace vptrsan
