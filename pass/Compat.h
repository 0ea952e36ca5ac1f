// Compat.h: includes the LLVM headers that the whole pass uses, and hides the differences between
// the versions of LLVM.
#pragma once
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace vptrsan {
using namespace llvm;

inline const DataLayout &dataLayoutOf(const GlobalValue &G) {
  return G.getParent()->getDataLayout();
}
inline const DataLayout &dataLayoutOf(const Instruction &I) {
  return I.getModule()->getDataLayout();
}

// Returns the weights of a branch whose condition nearly always has the value `Usual`.
inline MDNode *weightsFor(LLVMContext &Context, bool Usual) {
  constexpr uint32_t Often = (1 << 20) - 1;
  return MDBuilder(Context).createBranchWeights(Usual ? Often : 1, Usual ? 1 : Often);
}

// Returns the variable of the source that an alloca holds, or null.
inline const DILocalVariable *sourceOf(AllocaInst &Alloca) {
#if LLVM_VERSION_MAJOR >= 19
  const auto Declarations = findDVRDeclares(&Alloca);
  const auto Assignments = at::getDVRAssignmentMarkers(&Alloca);
#else
  const auto Declarations = findDbgDeclares(&Alloca);
  const auto Assignments = at::getAssignmentMarkers(&Alloca);
#endif
  if (!Declarations.empty())
    return Declarations.front()->getVariable();
  return Assignments.empty() ? nullptr : (*Assignments.begin())->getVariable();
}

inline void setDoesNotCapture(Function &F, unsigned Argument) {
#if LLVM_VERSION_MAJOR >= 21
  F.addParamAttr(Argument, Attribute::getWithCaptureInfo(F.getContext(), CaptureInfo::none()));
#else
  F.addParamAttr(Argument, Attribute::NoCapture);
#endif
}

// Returns the pointer that a lifetime intrinsic names. Before LLVM 22, a size precedes it.
inline Value *lifetimePointer(const IntrinsicInst &Marker) {
  return Marker.getArgOperand(Marker.arg_size() - 1);
}

} // namespace vptrsan

#if LLVM_VERSION_MAJOR >= 22
#define VPTRSAN_PASS_PLUGIN_HEADER "llvm/Plugins/PassPlugin.h"
#else
#define VPTRSAN_PASS_PLUGIN_HEADER "llvm/Passes/PassPlugin.h"
#endif
