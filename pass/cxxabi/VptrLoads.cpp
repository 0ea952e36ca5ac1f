// VptrLoads.cpp: recognizes a load of a vptr, and what it is for.
#include "cxxabi/VptrLoads.h"
#include "cxxabi/ClangShapes.h"
#include "cxxabi/Itanium.h"

namespace vptrsan {
namespace {

// Returns whether `U` is a call that passes `Object` as clang passes `this`.
bool isCallOn(const User *U, const Value *Callee, const Value *Object) {
  const auto *Call = dyn_cast<CallBase>(U);
  if (!Call || Call->getCalledOperand() != Callee || Call->arg_empty())
    return false;
  const unsigned This = thisIndex(*Call);
  return Call->getArgOperand(This) == Object && (Call->getParamDereferenceableBytes(This) ||
                                                 Call->getParamDereferenceableOrNullBytes(This));
}

bool isOffsetOf(const Value *Offset, const Value *Object) {
  return any_of(Offset->users(), [&](const User *U) {
    const auto *Adjusted = dyn_cast<GetElementPtrInst>(U);
    return Adjusted && Adjusted->getPointerOperand() == Object &&
           Adjusted->getSourceElementType()->isIntegerTy(8);
  });
}

bool isUsedAsTypeInfo(const LoadInst &Entry) {
  return any_of(Entry.users(), [](const User *U) {
    const auto *Call = dyn_cast<CallBase>(U);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Callee && takesTypeInfo(*Callee);
  });
}

// Sets `Use` to what the load of `Entry` from the vtable is for. Returns whether the shape of the
// code proves that this is a vtable.
bool classifyEntry(VptrLoad &Use, const Value *Object, const GetElementPtrInst &Address,
                   LoadInst &Entry) {
  const auto *Index = dyn_cast<ConstantInt>(Address.getOperand(1));
  const Type *Element = Address.getSourceElementType();
  if (!Index || (Element->isIntegerTy(8) && !Index->isNegative())) {
    Use.Kind = VPTRSAN_USE_MEMBER_POINTER;
    return Element->isIntegerTy(8) && any_of(Entry.users(), [&](const User *Join) {
             return isa<PHINode>(Join) &&
                    any_of(Join->users(), [&](const User *U) { return isCallOn(U, Join, Object); });
           });
  }
  if (isNamed(Address, "complete-offset.ptr")) { // `::delete` seeks the block's start.
    Use.Kind = VPTRSAN_USE_DELETE;
    return true;
  }
  if (Index->isNegative() && Element->isPointerTy()) {
    Use.Kind = VPTRSAN_USE_TYPEID;
    return Index->isMinusOne() && isUsedAsTypeInfo(Entry);
  }
  if (Index->isNegative()) {
    Use.Kind = Element->isIntegerTy(8) ? VPTRSAN_USE_VIRTUAL_BASE : VPTRSAN_USE_DYNAMIC_CAST;
    return Element->isIntegerTy(8) && !Address.isInBounds() && isOffsetOf(&Entry, Object);
  }
  for (User *U : Entry.users())
    if (Element->isPointerTy() && isCallOn(U, &Entry, Object)) {
      Use = {VPTRSAN_USE_CALL, cast<CallBase>(U), static_cast<int>(Index->getSExtValue())};
      return true;
    }
  return false;
}

} // namespace

std::optional<VptrLoad> recognizeVptrLoad(LoadInst &Load) {
  if (!Load.getType()->isPointerTy() || Load.hasMetadata(LLVMContext::MD_nosanitize) ||
      Load.getPointerAddressSpace() != 0)
    return std::nullopt;
  // Assume a dynamic_cast to a final class, the one use that compares the vptr and reads no entry.
  VptrLoad Use{VPTRSAN_USE_DYNAMIC_CAST};
  bool IsProved = false;
  for (User *U : Load.users())
    if (auto *Address = dyn_cast<GetElementPtrInst>(U); Address && Address->getNumIndices() == 1)
      for (User *Reader : Address->users())
        if (auto *Entry = dyn_cast<LoadInst>(Reader))
          IsProved |= classifyEntry(Use, Load.getPointerOperand(), *Address, *Entry);
  // -fstrict-vtable-pointers loads the vptr only to make an assumption about it, and may do so
  // before the object is complete. That is no use of the object.
  const bool IsAssumption =
      any_of(Load.users(), [](const User *U) { return isNamed(*U, "cmp.vtables"); });
  if (IsProved || (isNamed(Load, "vtable") && !IsAssumption))
    return Use;
  return std::nullopt;
}

} // namespace vptrsan
