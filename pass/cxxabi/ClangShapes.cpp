// ClangShapes.cpp: recognizes the instructions that clang emits for C++ constructs.
#include "cxxabi/ClangShapes.h"
#include "cxxabi/Itanium.h"

namespace vptrsan {
namespace {

bool deletes(const Instruction *I, const Value *Object) {
  const auto *Call = dyn_cast_or_null<CallBase>(I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && !Call->arg_empty() && Call->getArgOperand(0) == Object &&
         (isGlobalOperatorDelete(*Callee) || isClassOperatorDelete(*Call));
}

// Returns the constant number of bytes that `V` adds to a pointer, or 0 if it is no such step.
int64_t bytesAddedBy(const Value &V) {
  const auto *Step = dyn_cast<GetElementPtrInst>(&V);
  const auto *Bytes = Step && Step->getSourceElementType()->isIntegerTy(8)
                          ? dyn_cast<ConstantInt>(Step->getOperand(1))
                          : nullptr;
  return Bytes ? Bytes->getSExtValue() : 0;
}

// Returns the access of type `Access` to a 64-bit word at `Start`, or at a constant number of bytes
// after it. The cookie's count is the last word before the elements.
template <class Access> Access *accessOfCount(Value &Start, int64_t CookieSize) {
  SmallVector<Value *, 2> Addresses;
  if (CookieSize == sizeof(uint64_t))
    Addresses.push_back(&Start);
  for (User *U : Start.users())
    if (isa<GetElementPtrInst>(U) && bytesAddedBy(*U) == CookieSize - int64_t{sizeof(uint64_t)})
      Addresses.push_back(U);
  for (Value *Address : Addresses)
    for (User *U : Address->users())
      if (auto *Found = dyn_cast<Access>(U); Found && Found->getPointerOperand() == Address &&
                                             getLoadStoreType(Found)->isIntegerTy(64))
        return Found;
  return nullptr;
}

} // namespace

bool isNamed(const Value &V, StringRef Name) { return V.getName().rtrim("0123456789") == Name; }

unsigned thisIndex(const CallBase &Call) {
  return Call.arg_size() > 1 && Call.paramHasAttr(0, Attribute::StructRet) ? 1 : 0;
}

const Value *unlaundered(const Value *Pointer) {
  const auto *Call = dyn_cast<Instruction>(Pointer);
  return Call && Call->isLaunderOrStripInvariantGroup() ? unlaundered(Call->getOperand(0))
                                                        : Pointer;
}

// Clang stores the argument in a local variable, and loads it back once.
Value *thisOf(Function &F) {
  for (User *U : F.getArg(0)->users())
    if (auto *Spill = dyn_cast<StoreInst>(U); Spill && isa<AllocaInst>(Spill->getPointerOperand()))
      for (User *Reload : Spill->getPointerOperand()->users())
        if (isa<LoadInst>(Reload))
          return Reload;
  return F.getArg(0);
}

// Clang loads the VTT straight after `this`, which it does for no ordinary parameter.
Value *vttOf(Function &F) {
  if (F.arg_size() < 2 || !F.getArg(1)->getType()->isPointerTy())
    return nullptr;
  auto *This = dyn_cast<LoadInst>(thisOf(F));
  auto *Next = This ? dyn_cast<LoadInst>(This->getNextNode()) : nullptr;
  const auto Spills = [&](const User *U) {
    const auto *Store = dyn_cast<StoreInst>(U);
    return Store && Store->getPointerOperand() == Next->getPointerOperand();
  };
  if (!Next || none_of(F.getArg(1)->users(), Spills))
    return nullptr;
  return F.getContext().shouldDiscardValueNames() || Next->getName().starts_with("vtt") ? Next
                                                                                        : nullptr;
}

// Clang may expand a base's inherited constructor in place, so an earlier store may be the base's.
Value *lastVptrStoredBy(Function &F) {
  const Value *This = thisOf(F);
  Value *Last = nullptr;
  for (Instruction &I : instructions(F))
    if (auto *Store = dyn_cast<StoreInst>(&I); Store &&
                                               unlaundered(Store->getPointerOperand()) == This &&
                                               vtableOf(Store->getValueOperand()))
      Last = Store->getValueOperand();
  return Last;
}

// The name is such as "struct.game::Pool<int>::Slot.12".
StringRef classNameOf(const StructType &Type) {
  StringRef Name = Type.hasName() ? Type.getName().split('.').second : "";
  if (const size_t Scope = Name.rfind("::"); Scope != StringRef::npos)
    Name = Name.drop_front(Scope + 2);
  Name = Name.split('.').first;
  return Name == "anon" ? "" : Name;
}

bool isPartOfBitFieldStore(const LoadInst &Load) {
  return any_of(Load.users(), [](const User *Cleared) {
    return any_of(Cleared->users(), [](const User *U) { return isNamed(*U, "bf.set"); });
  });
}

bool isInDeleteExpression(const CallBase &Call) {
  return isNamed(*Call.getParent(), "delete.notnull");
}

bool isPartOfDelete(const CallBase &Call) {
  const auto *Invoke = dyn_cast<InvokeInst>(&Call);
  const Instruction *Next = Invoke ? &Invoke->getNormalDest()->front() : Call.getNextNode();
  if (isInDeleteExpression(Call))
    return deletes(Next, Call.getArgOperand(0));
  return isNamed(*Call.getParent(), "arraydestroy.body") &&
         any_of(predecessors(Call.getParent()),
                [](const BasicBlock *Before) { return isNamed(*Before, "delete.notnull"); });
}

// Without a cookie, the block itself is the expression's result. Clang gives no name to the step
// from a cookie to the elements, but names those between elements.
StoreInst *cookieStoreOf(CallBase &Allocation) {
  int64_t CookieSize = 0;
  for (const User *U : Allocation.users())
    if (!U->hasName())
      CookieSize = std::max(CookieSize, bytesAddedBy(*U));
  return CookieSize > 0 && Allocation.hasFnAttr(Attribute::Builtin)
             ? accessOfCount<StoreInst>(Allocation, CookieSize)
             : nullptr;
}

LoadInst *cookieLoadOf(CallBase &Release) {
  Value &Block = *Release.getArgOperand(0);
  return bytesAddedBy(Block) < 0 ? accessOfCount<LoadInst>(Block, -bytesAddedBy(Block)) : nullptr;
}

} // namespace vptrsan
