// PruneMarkers.cpp: removes the markers that inlining has shown to tell the runtime nothing.
#include "objects/PruneMarkers.h"
#include "cxxabi/Itanium.h"
#include "emit/Paths.h"
#include "emit/RuntimeCalls.h"
#include "objects/ClassInfo.h"

namespace vptrsan {
namespace {

bool setsVptr(Marker Kind) {
  return Kind == Marker::Construct || Kind == Marker::ConstructMore || Kind == Marker::DestroyBegin;
}

// Gathers the markers on a local. Returns false if its address escapes or gets a variable index.
bool gatherMarkers(Value *Pointer, SmallVectorImpl<CallInst *> &Markers) {
  return all_of(Pointer->uses(), [&](Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    if (auto *Step = dyn_cast<GetElementPtrInst>(I))
      return Step->hasAllConstantIndices() && gatherMarkers(Step, Markers);
    if (markerOf(I) != Marker::None && U.getOperandNo() == 0) {
      Markers.push_back(cast<CallInst>(I));
      return true;
    }
    if (isa<StoreInst>(I))
      return U.getOperandNo() == StoreInst::getPointerOperandIndex();
    return isa<LoadInst>(I) || I->isLifetimeStartOrEnd();
  });
}

// Returns the bytes of the record of the constructor's class. They are empty if there is none.
StringRef recordOfConstruction(const CallInst &Construction) {
  const auto *Record = dyn_cast<GlobalVariable>(Construction.getArgOperand(2));
  const auto *Bytes = Record && Record->hasInitializer()
                          ? dyn_cast<ConstantDataArray>(Record->getInitializer())
                          : nullptr;
  return Bytes ? Bytes->getRawDataValues() : "";
}

// Returns whether the constructor's class is the class with this id, or has it as a base at offset
// 0.
bool startsWith(const CallInst &Construction, uint64_t Id) {
  const StringRef Record = recordOfConstruction(Construction);
  return !Record.empty() && any_of(subobjectsOf(Record), [&](const vptrsan_identity &Part) {
    return Part.id == Id && Part.offset == 0;
  });
}

// Returns whether `I` may reach a member of the object under construction through a pointer other
// than `this`, as after a downcast in a singleton base. The registry must then know the class.
bool mayUseMember(const Instruction &I, const CallInst &Construction) {
  const StringRef Named = pathOf(I, I.mayWriteToMemory());
  if (Named.empty() || flagsOfPath(Named) & VPTRSAN_PATH_CONSTRUCTS ||
      markerOf(&Construction) != Marker::ConstructMore)
    return false;
  const StringRef Record = recordOfConstruction(Construction);
  return !Record.empty() && namesClass(Named, namesInHierarchy(Record));
}

// Returns whether the check cannot fail. If the optimiser has replaced the vptr's load with the
// constant that a constructor stored, no destructor came in between, and only the class is left to
// compare.
bool isSureToPass(const CallInst &Check, ArrayRef<CallInst *> Markers) {
  Value *Vptr = Check.getArgOperand(CheckedVptr);
  const auto *Id = dyn_cast<ConstantInt>(Check.getArgOperand(CheckedClassId));
  return Id && vtableOf(Vptr) && (Id->isZero() || any_of(Markers, [&](const CallInst *Other) {
                                    return setsVptr(markerOf(Other)) &&
                                           Other->getArgOperand(1) == Vptr &&
                                           startsWith(*Other, Id->getZExtValue());
                                  }));
}

} // namespace

bool pruneLocalMarkers(Function &F) {
  bool Changed = false;
  for (Instruction &I : F.getEntryBlock()) {
    if (!isa<AllocaInst>(I))
      break;
    SmallVector<CallInst *> Markers;
    if (!gatherMarkers(&I, Markers) || any_of(Markers, [&](const CallInst *Call) {
          const Marker Kind = markerOf(Call);
          return concernsMarks(Kind) || Kind == Marker::Downcast ||
                 (Kind == Marker::Check && !isSureToPass(*Call, Markers));
        }))
      continue;
    for (CallInst *Call : Markers)
      Call->eraseFromParent();
    Changed |= !Markers.empty();
  }
  return Changed;
}

void pruneRepeatedMarkers(Function &F) {
  SmallVector<CallInst *> Redundant;
  for (BasicBlock &Block : F) {
    // This holds the last marker on each address since the last call that could have used the
    // object.
    SmallDenseMap<const Value *, CallInst *> Last;
    // This holds the marker that began the destruction of each address that is dying.
    SmallDenseMap<const Value *, CallInst *> Begun;
    for (Instruction &I : Block) {
      const Marker Kind = markerOf(&I);
      if (!setsVptr(Kind) && Kind != Marker::DestroyEnd) {
        if ((isa<CallBase>(I) && !isa<IntrinsicInst>(I) && Kind != Marker::Unmark) ||
            any_of(Last, [&](const auto &Entry) { return mayUseMember(I, *Entry.second); }))
          Last.clear();
        continue;
      }
      auto *Call = cast<CallInst>(&I);
      CallInst *Earlier = std::exchange(Last[Call->getArgOperand(0)], Call);
      const Marker Before = Earlier ? markerOf(Earlier) : Marker::None;
      const CallInst *First = Begun.lookup(Call->getArgOperand(0));
      const bool FollowsBase = Before == Marker::DestroyBegin && First && First != Earlier;
      const bool StoresVptr =
          Kind == Marker::DestroyBegin && !isa<ConstantPointerNull>(Call->getArgOperand(1));
      if (Kind == Marker::ConstructMore && (Before == Marker::Construct || Before == Kind)) {
        Call->setCalledFunction(Earlier->getCalledFunction());
        Redundant.push_back(Earlier);
      } else if (FollowsBase && (Kind == Marker::DestroyEnd || StoresVptr)) {
        // A base's destructor only changes the object's class, and nothing has asked for that.
        Redundant.push_back(Earlier);
      } else if (Kind == Marker::DestroyEnd && Before == Kind) {
        // The derived class's destructor ends all that its base's did, and more.
        const auto *Inner = dyn_cast<ConstantInt>(Earlier->getArgOperand(1));
        const auto *Outer = dyn_cast<ConstantInt>(Call->getArgOperand(1));
        if (Inner && Outer && Inner->getZExtValue() <= Outer->getZExtValue() &&
            Earlier->getNextNode() == Call)
          Redundant.push_back(Earlier);
      }
      if (Kind != Marker::DestroyBegin)
        Begun.erase(Call->getArgOperand(0));
      else if (StoresVptr)
        Begun.try_emplace(Call->getArgOperand(0), Call);
    }
  }
  for (CallInst *Call : Redundant)
    Call->eraseFromParent();
}

} // namespace vptrsan
