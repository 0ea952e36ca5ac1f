// Compat.h: the LLVM headers that the pass uses throughout, with every difference between 19
// and 22.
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

// LLVM 19 passes a size before the pointer.
inline Value *lifetimePointer(const IntrinsicInst &Marker) {
  return Marker.getArgOperand(Marker.arg_size() - 1);
}

} // namespace vptrsan

#if LLVM_VERSION_MAJOR >= 22
#define VPTRSAN_PASS_PLUGIN_HEADER "llvm/Plugins/PassPlugin.h"
#else
#define VPTRSAN_PASS_PLUGIN_HEADER "llvm/Passes/PassPlugin.h"
#endif
