// FindObjectUses.cpp: finds the places where a function relies on an object's vptr.
#include "objects/FindObjectUses.h"
#include "Options.h"
#include "cxxabi/ClangShapes.h"
#include "cxxabi/VptrLoads.h"
#include "emit/RuntimeCalls.h"

namespace vptrsan {
namespace {

using tag::Role;

std::optional<ObjectUse> classifyLoad(LoadInst &Load, ClassInfo &Info) {
  const std::optional<VptrLoad> Vptr = recognizeVptrLoad(Load);
  if (!Vptr)
    return std::nullopt;
  ObjectUse Use{&Load, Load.getPointerOperand(), Vptr->Kind, nullptr, Vptr->Slot};
  if (!Vptr->Call)
    return Use;
  const Method &Callee = Info.methodOf(*Vptr->Call);
  Use.Callee = Callee.Owner ? &Callee : nullptr;
  if (Callee.isDestructor())
    Use.Kind = isInDeleteExpression(*Vptr->Call) ? VPTRSAN_USE_DELETE : VPTRSAN_USE_DESTRUCTOR;
  return Use;
}

std::optional<ObjectUse> classifyCall(CallBase &Call, ClassInfo &Info) {
  if (Call.isIndirectCall() || Call.arg_empty())
    return std::nullopt;
  Value *Object = Call.getArgOperand(thisIndex(Call));
  if (isDynamicCast(Call))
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
    // Expect no particular class. The operator may be inherited, so all that is known is that the
    // static class derives from the operator's class.
    Use.Kind = VPTRSAN_USE_DELETE;
    Use.Callee = nullptr;
    return deletesWithoutDestructor(Call) ? std::optional(Use) : std::nullopt;
  case Role::Member:
    Use.Kind = VPTRSAN_USE_MEMBER;
    return checksMembers() ? std::optional(Use) : std::nullopt;
  case Role::Downcast:
  case Role::QuietDowncast:
    Use.Kind = VPTRSAN_USE_DOWNCAST;
    StringRef(Callee.Name).getAsInteger(10, Use.Slot);
    return Callee.Role == Role::Downcast || isFullMode() ? std::optional(Use) : std::nullopt;
  default:
    return std::nullopt;
  }
}

// A call through a member pointer loads the vptr of a base, at an offset that only the pointer
// knows. The class is checked at the object that the source names, and only if the function is
// virtual.
std::optional<ObjectUse> namedObjectOf(const ObjectUse &Use, ClassInfo &Info) {
  auto *Adjusted = dyn_cast<GetElementPtrInst>(Use.Object);
  CallInst *Note = Use.Kind == VPTRSAN_USE_MEMBER_POINTER && Adjusted
                       ? Info.asNote(Adjusted->getPointerOperand(), Role::MemberPointerCall)
                       : nullptr;
  if (!Note)
    return std::nullopt;
  return ObjectUse{Use.At->getParent()->getTerminator(), Note, Use.Kind, &Info.methodOf(*Note)};
}

// Returns whether a constructor or destructor is working on its own object. Such a use needs no
// check: the caller has checked the object, or the object is not yet complete.
bool usesOwnObject(const ObjectUse &Use, Function &F, const Method &Caller) {
  APInt Offset(64, 0);
  if (!Caller.isConstructorOrDestructor() ||
      Use.Object->stripAndAccumulateConstantOffsets(dataLayoutOf(F), Offset,
                                                    /*AllowNonInbounds=*/true,
                                                    /*AllowInvariantGroup=*/true) != thisOf(F))
    return false;
  if (Use.Kind == VPTRSAN_USE_DESTRUCTOR && Use.Callee && isa<CallBase>(Use.At))
    return Offset.isZero() || Caller.Owner->Subobjects.empty() ||
           Caller.Owner->hasBaseAt(*Use.Callee->Owner, Offset.getSExtValue());
  return Use.Kind == VPTRSAN_USE_MEMBER ||
         (Use.Kind == VPTRSAN_USE_VIRTUAL_BASE && Offset.isZero());
}

} // namespace

bool deletesWithoutDestructor(const CallBase &Call) {
  return isInDeleteExpression(Call) &&
         none_of(
             make_range(Call.getParent()->begin(), Call.getIterator()), [](const Instruction &I) {
               return isa<CallBase>(I) && !isa<IntrinsicInst>(I) && markerOf(&I) == Marker::None;
             });
}

SmallVector<ObjectUse> findObjectUses(Function &F, ClassInfo &Info) {
  SmallVector<ObjectUse> Uses;
  if (isThunk(F)) // The thunk's caller has checked the object.
    return Uses;
  const Method &Caller = Info.methodOf(F);
  for (Instruction &I : instructions(F)) {
    std::optional<ObjectUse> Use;
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Use = classifyLoad(*Load, Info);
    else if (auto *Call = dyn_cast<CallBase>(&I))
      Use = classifyCall(*Call, Info);
    if (!Use || usesOwnObject(*Use, F, Caller))
      continue;
    Uses.push_back(*Use);
    if (const std::optional<ObjectUse> Named = namedObjectOf(*Use, Info))
      Uses.push_back(*Named);
  }
  return Uses;
}

} // namespace vptrsan
