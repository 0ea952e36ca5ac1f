// TrackLifetimes.cpp: marks where polymorphic objects begin, change class and end.
#include "objects/TrackLifetimes.h"
#include "cxxabi/ClangShapes.h"
#include "cxxabi/Itanium.h"
#include "emit/RuntimeCalls.h"
#include "objects/FindObjectUses.h"

namespace vptrsan {
namespace {

bool isVttEntry(const Value *V, const Value *Vtt) {
  const auto *Entry = dyn_cast<LoadInst>(V);
  return Vtt && Entry && Entry->getPointerOperand()->stripInBoundsConstantOffsets() == Vtt;
}

// Returns whether `Pointer` leads to a vptr or a base of `This`, rather than to a member. Clang
// reaches a member through its struct's type, and the others by an offset in bytes.
bool isVptrOf(const Value *Pointer, const Value *This) {
  while (const auto *Step = dyn_cast<GetElementPtrInst>(unlaundered(Pointer))) {
    if (!Step->getSourceElementType()->isIntegerTy(8))
      return false;
    Pointer = Step->getPointerOperand();
  }
  return unlaundered(Pointer) == This;
}

// Returns the size of a member function's class, without its virtual bases.
template <class FunctionOrCall> uint64_t sizeOfThis(const FunctionOrCall &F) {
  return std::max({F.getParamDereferenceableBytes(0), F.getParamDereferenceableOrNullBytes(0),
                   uint64_t{sizeof(void *)}});
}

// Returns whether `Object` lies in the base that this call constructs.
bool isBuiltBy(const CallBase &Base, const Value *Object) {
  const std::optional<int64_t> Offset =
      Object->getPointerOffsetFrom(Base.getArgOperand(0), dataLayoutOf(Base));
  return Offset && static_cast<uint64_t>(*Offset) < sizeOfThis(Base);
}

void markVptrStores(Function &F, ClassInfo &Info, const Method &Is, const Value *Vtt) {
  SmallVector<const CallBase *> Bases;
  for (Instruction &I : instructions(F)) {
    if (const auto *Call = dyn_cast<CallBase>(&I);
        Call && Is.Role == tag::Role::Constructor && !Call->arg_empty() &&
        Info.methodOf(*Call).Role == tag::Role::Constructor &&
        isVptrOf(Call->getArgOperand(0), thisOf(F)))
      Bases.push_back(Call);
    auto *Store = dyn_cast<StoreInst>(&I);
    if (!Store || Store->getPointerAddressSpace() != 0)
      continue;
    Value *Vptr = Store->getValueOperand(), *Object = Store->getPointerOperand();
    GlobalVariable *Vtable = vtableOf(Vptr);
    if (!Vtable && !(isVttEntry(Vptr, Vtt) && isVptrOf(Object, thisOf(F))))
      continue;
    const Class *Constructed = Vtable ? Info.classOf(*Vtable) : nullptr;
    IRBuilder<> B(Store->getNextNode());
    locateAt(B, *Store);
    // A base's constructor has recorded this vptr already if it was called above, or if the vptr is
    // a virtual base's. A virtual base lies at no constant offset, and is constructed before this
    // constructor is called.
    const bool IsBegun =
        (Vtt && !Object->getPointerOffsetFrom(thisOf(F), dataLayoutOf(F))) ||
        any_of(Bases, [&](const CallBase *Base) { return isBuiltBy(*Base, Object); });
    Marker Kind = IsBegun ? Marker::ConstructMore : Marker::Construct;
    if (Is.isDestructor())
      Kind = Marker::DestroyBegin;
    emitMarker(B, Kind,
               {Object, Vptr,
                Constructed ? static_cast<Constant *>(Constructed->Record)
                            : ConstantPointerNull::get(B.getPtrTy())});
  }
}

// Returns whether a constructor that throws destroys a base with a destructor that takes a VTT.
// Such a destructor ends no object, so the constructor must do that itself.
bool unwindsThroughVtt(Function &F, ClassInfo &Info) {
  return any_of(instructions(F), [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && Call->arg_size() == 2 && Info.methodOf(*Call).isDestructor();
  });
}

template <class... Exits> void markEnds(Function &F, const Class &Owner) {
  // A function without a VTT has destroyed the virtual bases too, so the range includes them.
  const uint64_t Size = std::max<uint64_t>(sizeOfThis(F), Owner.Header.data_size);
  for (BasicBlock &Block : F)
    if (Instruction *Exit = Block.getTerminator(); isa<Exits...>(Exit)) {
      IRBuilder<> B(Exit);
      emitMarker(B, Marker::DestroyEnd, {F.getArg(0), B.getInt64(Size)});
    }
}

// Records this file's definition of the class after each call of an inline constructor. The linker
// may keep another file's copy of that constructor, made for another class of the same name. This
// matters in unoptimised code, where this file's copy is not inlined.
void markCreations(Function &F, ClassInfo &Info) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee || !Callee->hasLinkOnceLinkage() ||
        Info.methodOf(*Callee).Role != tag::Role::Constructor)
      continue;
    Value *Vptr = lastVptrStoredBy(*Callee);
    const Class *Created = Vptr ? Info.classOf(*vtableOf(Vptr)) : nullptr;
    auto *Invoke = dyn_cast<InvokeInst>(Call);
    if (!Created || (Invoke && !Invoke->getNormalDest()->getSinglePredecessor()))
      continue;
    IRBuilder<> B(Invoke ? &*Invoke->getNormalDest()->getFirstInsertionPt() : Call->getNextNode());
    B.SetCurrentDebugLocation(Call->getDebugLoc());
    emitMarker(B, Marker::ConstructMore, {Call->getArgOperand(0), Vptr, Created->Record});
  }
}

// Marks the start of a destructor that stores no vptr, as is so for a final class. If its body runs
// any other code, that code may give the storage away, so the runtime must know that the
// destruction has begun.
void markSilentBegin(Function &F, ClassInfo &Info) {
  const auto RunsOtherCode = [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return I.isAtomic() || (Call && !isa<IntrinsicInst>(Call) && markerOf(Call) == Marker::None &&
                            !Info.methodOf(*Call).isDestructor());
  };
  const auto Begins = [](const Instruction &I) { return markerOf(&I) == Marker::DestroyBegin; };
  if (any_of(instructions(F), Begins) || none_of(instructions(F), RunsOtherCode))
    return;
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  locateAt(B, *B.GetInsertPoint());
  Constant *Null = ConstantPointerNull::get(B.getPtrTy());
  emitMarker(B, Marker::DestroyBegin, {F.getArg(0), Null, Null});
}

} // namespace

void trackLifetimes(Function &F, ClassInfo &Info) {
  if (isAbiFunction(F)) // A thunk has its target's tags, but the target does the marking.
    return;
  const Method &Is = Info.methodOf(F);
  Value *Vtt = F.arg_empty() ? nullptr : vttOf(F);
  // Without the clang plugin, only the symbol may show that this is a constructor or destructor.
  // One that takes its vptrs from a VTT never names its class's vtable.
  const auto Symbol = Vtt && !Is.isConstructorOrDestructor()
                          ? constructorOrDestructorNamed(F.getName())
                          : std::nullopt;
  const Method Named = Symbol ? methodNamed(*Symbol) : Method();
  const Method &Known = Named.isConstructorOrDestructor() ? Named : Is;
  if (!Known.isConstructorOrDestructor())
    Vtt = nullptr;

  markVptrStores(F, Info, Known, Vtt);
  if (F.hasOptNone() && Is.Role != tag::Role::Constructor)
    markCreations(F, Info);
  // A destructor with a VTT ends nothing, because a virtual base that is yet to be destroyed may
  // share its vptr. A deleting destructor ends after operator delete, when the storage is gone.
  if (Is.isDestructor() && F.arg_size() == 1 && !isDeletingDestructor(F)) {
    markSilentBegin(F, Info);
    markEnds<ReturnInst, ResumeInst>(F, *Is.Owner);
  }
  if (Is.Role == tag::Role::Constructor && !Vtt && unwindsThroughVtt(F, Info))
    markEnds<ResumeInst>(F, *Is.Owner);
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && isClassOperatorDelete(*Call) && deletesWithoutDestructor(*Call)) {
      IRBuilder<> B(Call);
      emitMarker(B, Marker::Release, Call->getArgOperand(0));
    }
}

} // namespace vptrsan
