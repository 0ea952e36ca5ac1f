// FindObjectUses.cpp: finds the places where a function relies on an object's vptr.
//
// The wrappers keep clang's value names, and only a vptr's load is named "vtable". Under the bare
// plugin there are no names, and a load counts only if its uses have a shape that no C does.
#include "objects/FindObjectUses.h"
#include "Options.h"
#include "emit/RuntimeCalls.h"

namespace vptrsan {
namespace {

using tag::Role;

bool isNamed(const Value &V, StringRef Name) { return V.getName().rtrim("0123456789") == Name; }

unsigned thisIndex(const CallBase &Call) {
  return Call.arg_size() > 1 && Call.paramHasAttr(0, Attribute::StructRet) ? 1 : 0;
}

// A call that passes `Object` as clang passes `this`.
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
    return Callee && Callee->getName().contains("St9type_info") &&
           (Callee->getName().starts_with("_ZNKSt9type_info") ||
            Callee->getName().contains("type_index"));
  });
}

// Says what the load of `Entry` from the vtable is for. Returns false if its shape proves nothing.
bool classifyEntry(ObjectUse &Use, const GetElementPtrInst &Address, LoadInst &Entry,
                   ClassInfo &Info) {
  const auto *Index = dyn_cast<ConstantInt>(Address.getOperand(1));
  const Type *Element = Address.getSourceElementType();
  if (!Index || (Element->isIntegerTy(8) && !Index->isNegative())) {
    Use.Kind = VPTRSAN_USE_MEMBER_POINTER;
    return Element->isIntegerTy(8) && any_of(Entry.users(), [&](const User *Join) {
             return isa<PHINode>(Join) && any_of(Join->users(), [&](const User *U) {
                      return isCallOn(U, Join, Use.Object);
                    });
           });
  }
  if (isNamed(Address, "complete-offset.ptr")) { // `::delete` looks for the block's start.
    Use.Kind = VPTRSAN_USE_DELETE;
    return true;
  }
  if (Index->isNegative() && Element->isPointerTy()) {
    Use.Kind = VPTRSAN_USE_TYPEID;
    return Index->isMinusOne() && isUsedAsTypeInfo(Entry);
  }
  if (Index->isNegative()) {
    Use.Kind = Element->isIntegerTy(8) ? VPTRSAN_USE_VIRTUAL_BASE : VPTRSAN_USE_DYNAMIC_CAST;
    return Element->isIntegerTy(8) && !Address.isInBounds() && isOffsetOf(&Entry, Use.Object);
  }
  for (User *U : Entry.users())
    if (Element->isPointerTy() && isCallOn(U, &Entry, Use.Object)) {
      const auto &Call = cast<CallBase>(*U);
      const Method &Callee = Info.methodOf(Call);
      Use.Slot = static_cast<int>(Index->getSExtValue());
      Use.Callee = Callee.Owner ? &Callee : nullptr;
      Use.Kind = VPTRSAN_USE_CALL;
      if (Callee.isDestructor())
        Use.Kind = isNamed(*Call.getParent(), "delete.notnull") ? VPTRSAN_USE_DELETE
                                                                : VPTRSAN_USE_DESTRUCTOR;
      return true;
    }
  return false;
}

std::optional<ObjectUse> classifyLoad(LoadInst &Vptr, ClassInfo &Info) {
  if (!Vptr.getType()->isPointerTy() || Vptr.hasMetadata(LLVMContext::MD_nosanitize) ||
      Vptr.getPointerAddressSpace() != 0)
    return std::nullopt;
  // A cast to a final class just compares the vptr.
  ObjectUse Use{&Vptr, Vptr.getPointerOperand(), VPTRSAN_USE_DYNAMIC_CAST};
  bool IsProved = false;
  for (User *U : Vptr.users())
    if (auto *Address = dyn_cast<GetElementPtrInst>(U); Address && Address->getNumIndices() == 1)
      for (User *Reader : Address->users())
        if (auto *Entry = dyn_cast<LoadInst>(Reader))
          IsProved |= classifyEntry(Use, *Address, *Entry, Info);
  // A -fstrict-vtable-pointers assumption is no use, and may come before the object is whole.
  const bool IsAssumption =
      any_of(Vptr.users(), [](const User *U) { return isNamed(*U, "cmp.vtables"); });
  if (IsProved || (isNamed(Vptr, "vtable") && !IsAssumption))
    return Use;
  return std::nullopt;
}

bool isGlobalOrClassDelete(const Instruction *I, const Value *Object) {
  const auto *Call = dyn_cast_or_null<CallBase>(I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && !Call->arg_empty() && Call->getArgOperand(0) == Object &&
         (Callee->getName().starts_with("_Zdl") || Callee->getName().contains("dlEPv"));
}

// A destructor that is called directly on behalf of delete or delete[].
bool isPartOfDelete(const CallBase &Call) {
  const auto *Invoke = dyn_cast<InvokeInst>(&Call);
  const Instruction *Next = Invoke ? &Invoke->getNormalDest()->front() : Call.getNextNode();
  if (isNamed(*Call.getParent(), "delete.notnull"))
    return isGlobalOrClassDelete(Next, Call.getArgOperand(0));
  return isNamed(*Call.getParent(), "arraydestroy.body") &&
         any_of(predecessors(Call.getParent()),
                [](const BasicBlock *Before) { return isNamed(*Before, "delete.notnull"); });
}

std::optional<ObjectUse> classifyCall(CallBase &Call, ClassInfo &Info) {
  if (Call.isIndirectCall() || Call.arg_empty())
    return std::nullopt;
  Value *Object = Call.getArgOperand(thisIndex(Call));
  if (Call.getCalledOperand()->getName() == "__dynamic_cast")
    return ObjectUse{&Call, Object, VPTRSAN_USE_DYNAMIC_CAST};
  const Method &Callee = Info.methodOf(Call);
  ObjectUse Use{&Call, Object, VPTRSAN_USE_CALL, &Callee};
  switch (Callee.Role) {
  case Role::Virtual:
    return Use;
  case Role::Destructor:
  case Role::VirtualDestructor:
    Use.Kind = isPartOfDelete(Call) ? VPTRSAN_USE_DELETE_EXACT : VPTRSAN_USE_DESTRUCTOR;
    return Use;
  case Role::OperatorDelete:
    // The operator may be inherited, so the static class is only known to derive from its owner.
    Use.Kind = VPTRSAN_USE_DELETE;
    Use.Callee = nullptr;
    return deletesWithoutDestructor(Call) ? std::optional(Use) : std::nullopt;
  case Role::Member:
    Use.Kind = VPTRSAN_USE_MEMBER;
    return checksMembers() ? std::optional(Use) : std::nullopt;
  case Role::Downcast:
    Use.Kind = VPTRSAN_USE_DOWNCAST;
    StringRef(Callee.Name).getAsInteger(10, Use.Slot);
    return Use;
  default:
    return std::nullopt;
  }
}

// A constructor or destructor that works on its own object, which its caller has checked, or
// which is not yet whole.
bool isOwnBusiness(const ObjectUse &Use, Function &F, const Method &Caller) {
  APInt Offset(64, 0);
  if (!Caller.isStructor() || Use.Object->stripAndAccumulateConstantOffsets(
                                  F.getDataLayout(), Offset, /*AllowNonInbounds=*/true,
                                  /*AllowInvariantGroup=*/true) != thisOf(F))
    return false;
  if (Use.Kind == VPTRSAN_USE_DESTRUCTOR && Use.Callee && isa<CallBase>(Use.At))
    return Offset.isZero() || Caller.Owner->Subobjects.empty() ||
           Caller.Owner->hasBaseAt(*Use.Callee->Owner, Offset.getSExtValue());
  return Use.Kind == VPTRSAN_USE_MEMBER ||
         (Use.Kind == VPTRSAN_USE_VIRTUAL_BASE && Offset.isZero());
}

bool isThunk(const Function &F) {
  return F.getName().starts_with("_ZTh") || F.getName().starts_with("_ZTv") ||
         F.getName().starts_with("_ZTc");
}

} // namespace

bool deletesWithoutDestructor(const CallBase &Call) {
  return isNamed(*Call.getParent(), "delete.notnull") &&
         none_of(
             make_range(Call.getParent()->begin(), Call.getIterator()), [](const Instruction &I) {
               return isa<CallBase>(I) && !isa<IntrinsicInst>(I) && markerOf(&I) == Marker::None;
             });
}

SmallVector<ObjectUse> findObjectUses(Function &F, ClassInfo &Info) {
  SmallVector<ObjectUse> Uses;
  if (isThunk(F)) // Its caller has checked the object.
    return Uses;
  const Method &Caller = Info.methodOf(F);
  for (Instruction &I : instructions(F)) {
    std::optional<ObjectUse> Use;
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Use = classifyLoad(*Load, Info);
    else if (auto *Call = dyn_cast<CallBase>(&I))
      Use = classifyCall(*Call, Info);
    if (Use && !isOwnBusiness(*Use, F, Caller))
      Uses.push_back(*Use);
  }
  return Uses;
}

} // namespace vptrsan
