// Compat.h: includes the LLVM headers that the whole pass uses, and hides every difference between
// LLVM 19 and LLVM 22.
#pragma once
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace vptrsan {
using namespace llvm;

inline void setDoesNotCapture(Function &F, unsigned Argument) {
#if LLVM_VERSION_MAJOR >= 21
  F.addParamAttr(Argument, Attribute::getWithCaptureInfo(F.getContext(), CaptureInfo::none()));
#else
  F.addParamAttr(Argument, Attribute::NoCapture);
#endif
}

// Returns the pointer that a lifetime intrinsic names. LLVM 19 passes a size before it.
inline Value *lifetimePointer(const IntrinsicInst &Marker) {
  return Marker.getArgOperand(Marker.arg_size() - 1);
}

} // namespace vptrsan

#if LLVM_VERSION_MAJOR >= 22
#define VPTRSAN_PASS_PLUGIN_HEADER "llvm/Plugins/PassPlugin.h"
#else
#define VPTRSAN_PASS_PLUGIN_HEADER "llvm/Passes/PassPlugin.h"
#endif
