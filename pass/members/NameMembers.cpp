// NameMembers.cpp: gives each access to a member its path, and marks the member calls that need a
// check.
#include "members/NameMembers.h"
#include "Options.h"
#include "cxxabi/ClangShapes.h"
#include "emit/Paths.h"
#include "emit/RuntimeCalls.h"
#include "members/CallChecks.h"
#include "members/Pointers.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace vptrsan {
namespace {

uint16_t saturate(uint64_t Number) { return std::min<uint64_t>(Number, UINT16_MAX); }

// Collects the steps by which `Pointer` was reached. Returns the pointer that they start from.
const Value *findSteps(const Value *Pointer, const DataLayout &DL, Path &Found) {
  while (const auto *Step = dyn_cast<GetElementPtrInst>(unlaundered(Pointer))) {
    auto *Record = dyn_cast<StructType>(Step->getSourceElementType());
    const StringRef Name = Record && Step->getNumIndices() == 2 ? classNameOf(*Record) : "";
    Pointer = Step->getPointerOperand();
    if (Name.empty())
      continue;
    const uint64_t Index = cast<ConstantInt>(Step->getOperand(2))->getZExtValue();
    const uint64_t Offset = DL.getStructLayout(Record)->getElementOffset(Index);
    const uint64_t Size = DL.getTypeAllocSize(Record->getElementType(Index));
    if (Offset < UINT16_MAX && Size)
      Found.Steps.insert(Found.Steps.begin(),
                         {hashOfName(Name), saturate(DL.getTypeAllocSize(Record)),
                          static_cast<uint16_t>(Step->hasName() ? hashOfName(Step->getName()) : 0),
                          saturate(Offset), saturate(Size)});
  }
  return unlaundered(Pointer);
}

bool isSavedInLocal(const Value &Read) {
  const User *Next = Read.hasOneUse() ? *Read.user_begin() : nullptr;
  if (const auto *Store = dyn_cast_or_null<StoreInst>(Next))
    return isa<AllocaInst>(Store->getPointerOperand());
  return isa_and_nonnull<CastInst, BinaryOperator>(Next) && isSavedInLocal(*Next);
}

bool usesArgument(const Function &F, unsigned Index) {
  return Index >= F.arg_size() || any_of(F.getArg(Index)->users(), [](const User *U) {
           const auto *Spill = dyn_cast<StoreInst>(U);
           return !Spill || any_of(Spill->getPointerOperand()->users(), [&](const User *Reload) {
             return Reload != Spill && !Reload->use_empty();
           });
         });
}

class Namer {
public:
  Namer(Function &F, ClassInfo &Info)
      : F(F), Info(Info), Keys(Info), IsStandard(isStandardFunction(F)) {
    if (const auto Named =
            F.arg_empty() ? std::nullopt : constructorOrDestructorNamed(F.getName())) {
      This = thisOf(F);
      FlagsOfThis = Named->IsDestructor ? VPTRSAN_PATH_DESTROYS : VPTRSAN_PATH_CONSTRUCTS;
    }
    for (Instruction &I : instructions(F)) {
      const auto *Store = dyn_cast<StoreInst>(&I);
      if (Store && Store->getValueOperand()->getType()->isPointerTy() &&
          !isa<AllocaInst>(Store->getPointerOperand()))
        Stored.insert(Keys.keyOf(Store->getValueOperand(), false));
      if (Info.asNote(&I, tag::Role::Placement) || Info.asNote(&I, tag::Role::RecordedPlacement))
        Placements.push_back({&I, Keys.keyOf(&I, false), Calls});
      Calls += runsCode(I);
    }
    Calls = 0;
  }

  void visit(Instruction &I) {
    Calls += runsCode(I);
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      if (!isPartOfBitFieldStore(*Load) && (IsStandard || !isOnlyComparedWithVariable(*Load)))
        name(I, Load->getPointerOperand(), 0);
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      name(I, Store->getPointerOperand(), VPTRSAN_PATH_WRITES);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
      name(I, I.getOperand(0), VPTRSAN_PATH_WRITES);
    } else if (auto *Memory = dyn_cast<MemIntrinsic>(&I)) {
      name(I, Memory->getRawDest(), VPTRSAN_PATH_WRITES);
      if (auto *Copy = dyn_cast<MemTransferInst>(Memory))
        name(I, Copy->getRawSource(), 0);
    } else if (auto *Call = dyn_cast<CallBase>(&I)) {
      markCall(*Call);
    }
  }

private:
  // Returns whether `I` is a call of the program's that may return.
  bool runsCode(Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !isa<IntrinsicInst>(Call) && !Call->doesNotReturn() && !Info.isNote(Call) &&
           markerOf(Call) == Marker::None;
  }

  // A pool may prepare a slot just before it builds there, or save a counter that the last object
  // left.
  bool precedesPlacement(const Instruction &I, const Value *Object) {
    return any_of(Placements, [&](const Placement &Next) {
      return Next.Key == Keys.keyOf(Object, false) && !Passed.contains(Next.Note) &&
             Next.Note != &I && (Next.CallsBefore == Calls || isSavedInLocal(I));
    });
  }

  void name(Instruction &I, const Value *Pointer, unsigned Flags) {
    Path Named{Flags, {}, ""};
    const Value *Object = findSteps(Pointer, dataLayoutOf(F), Named);
    if (const auto *Note = dyn_cast<CallInst>(Object);
        Note && Info.methodOf(*Note).Role == tag::Role::BitField) {
      if (Named.Steps.empty())
        Named.Steps.push_back({static_cast<uint32_t>(Info.methodOf(*Note).number(0)),
                               saturate(Info.methodOf(*Note).number(1)), 0, 0, 1});
      Object = findSteps(Note->getArgOperand(0), dataLayoutOf(F), Named);
    }
    if (Named.Steps.empty() || precedesPlacement(I, Object))
      return;
    Named.Flags |= Object == This ? FlagsOfThis : 0;
    // `node->next = head; head = node;` pushes the node onto a list.
    const auto *Store = dyn_cast<StoreInst>(&I);
    if (Store && Store->getValueOperand()->getType()->isPointerTy() &&
        isa<LoadInst, ConstantPointerNull>(Store->getValueOperand()) &&
        Stored.contains(Keys.keyOf(Object, false)))
      Named.Flags |= VPTRSAN_PATH_LINKS;
    attachPath(I, Named);
  }

  // The accesses inside a function that this file defines are checked, so a call needs a check of
  // its own only if they cannot be seen, or if there are none.
  void markCall(CallBase &Call) {
    const Method &Is = Info.methodOf(Call);
    if (tag::isNote(Is.Role))
      Passed.insert(&Call);
    const Function *Callee = Call.getCalledFunction();
    if (Is.Owner &&
        is_contained({tag::Role::DestructorEntry, tag::Role::Destroyed, tag::Role::Deleted},
                     Is.Role))
      return emitCallCheck(
          Call, Is.Role == tag::Role::DestructorEntry ? F.getArg(0) : Call.getArgOperand(0),
          describeDestructor(*Is.Owner), VPTRSAN_PATH_DESTROYS, Is.Owner->Subobjects[0].id);
    if (Is.Callee.empty() || !Callee || Call.arg_empty() || isOnlyComparedWithVariable(Call))
      return;
    const unsigned Index = thisIndex(Call);
    if (Callee->isDeclaration() || !usesArgument(*Callee, Index))
      emitCallCheck(Call, Call.getArgOperand(Index), Is.Callee,
                    Callee->isDeclaration() ? VPTRSAN_PATH_CALLS_UNSEEN : 0);
    else if (Callee->hasAvailableExternallyLinkage())
      deferCallCheck(Call, Is.Callee);
  }

  // A library has the function's real definition. If the optimiser inlines this file's copy, its
  // accesses are checked, and the call goes away together with what is attached here.
  void deferCallCheck(CallBase &Call, StringRef Callee) {
    const std::optional<Path> Named =
        pathOfCall(Call, Call.getArgOperand(thisIndex(Call)), Callee, VPTRSAN_PATH_CALLS_UNSEEN);
    if (Named)
      attachCallPath(Call, *Named);
  }

  static std::string describeDestructor(const Class &C) {
    return ("0 " + Twine(C.Header.hash) + " " + Twine(C.Header.size) + " its destructor").str();
  }

  // `Callee` is the value of a tag::Callee.
  std::optional<Path> pathOfCall(CallBase &Call, Value *Object, StringRef Callee, unsigned Flags,
                                 uint16_t ClassId = 0) {
    const auto Next = [&] {
      uint64_t Number = 0;
      Callee.consumeInteger(10, Number);
      Callee.consume_front(" ");
      return Number;
    };
    Path Named{static_cast<unsigned>(Next()) | Flags | VPTRSAN_PATH_CALLS, {}, ""};
    const auto Hash = static_cast<uint32_t>(Next());
    const uint64_t Size = Next();
    Named.Callee = Callee.str();
    if (!Object->getType()->isPointerTy() || Object->getType()->getPointerAddressSpace() != 0 ||
        precedesPlacement(Call, findSteps(Object, dataLayoutOf(F), Named)))
      return std::nullopt;
    Named.Steps.push_back({Hash, saturate(Size), ClassId, 0, 0});
    return Named;
  }

  void emitCallCheck(CallBase &Call, Value *Object, StringRef Callee, unsigned Flags,
                     uint16_t ClassId = 0) {
    if (const std::optional<Path> Named = pathOfCall(Call, Object, Callee, Flags, ClassId))
      markCallCheck(Call, Object, Named->bytes());
  }

  Function &F;
  ClassInfo &Info;
  Pointers Keys;
  const bool IsStandard;
  const Value *This = nullptr; // It is set only in a constructor or a destructor.
  unsigned FlagsOfThis = 0;
  SmallDenseSet<Pointers::Key> Stored; // The pointers that the function stores outside itself.
  struct Placement {
    const Instruction *Note;
    Pointers::Key Key;
    unsigned CallsBefore;
  };
  SmallVector<Placement> Placements;
  unsigned Calls = 0; // How many calls come before the current instruction, or are it.
  SmallPtrSet<const Instruction *, 4> Passed; // The notes that come before the current instruction.
};

// Returns whether the function only returns a member.
bool isGetter(const Function &F) {
  const auto *Return = F.size() == 1 ? dyn_cast<ReturnInst>(F.back().getTerminator()) : nullptr;
  const auto *Load = Return ? dyn_cast_or_null<LoadInst>(Return->getReturnValue()) : nullptr;
  return Load && !F.isInterposable() && !pathOf(*Load, false).empty();
}

} // namespace

bool isOnlyComparedWithVariable(const Value &Number) {
  if (!Number.getType()->isIntegerTy() || Number.getType()->isIntegerTy(1) || !Number.hasOneUse())
    return false;
  const User *Next = *Number.user_begin();
  if (isa<CastInst>(Next))
    return isOnlyComparedWithVariable(*Next);
  const auto *Comparison = dyn_cast<ICmpInst>(Next);
  return Comparison && Comparison->isEquality() && !isa<Constant>(Comparison->getOperand(0)) &&
         !isa<Constant>(Comparison->getOperand(1));
}

void nameMembers(Function &F, ClassInfo &Info) {
  // A pool's own operator new may do what it likes with the slot that it hands out.
  if (!isFullMode() || !isChecked(F) || !Info.IsCxx || isCustomOperatorNew(F))
    return;
  Namer Visitor(F, Info);
  for (Instruction &I : instructions(F))
    Visitor.visit(I);
}

void excuseSerialGetters(Module &M, ClassInfo & /*Info*/) {
  SmallVector<CallBase *> Calls;
  for (Function &F : M)
    if (isGetter(F) && !isStandardFunction(F))
      for (User *U : F.users())
        if (auto *Call = dyn_cast<CallBase>(U);
            Call && Call->getCalledFunction() == &F && isOnlyComparedWithVariable(*Call))
          Calls.push_back(Call);
  DenseMap<Function *, Function *> Copies;
  for (CallBase *Call : Calls) {
    Function *&Copy = Copies[Call->getCalledFunction()];
    if (!Copy) {
      ValueToValueMapTy Unused;
      Copy = CloneFunction(Call->getCalledFunction(), Unused);
      Copy->setLinkage(GlobalValue::InternalLinkage);
      Copy->setComdat(nullptr);
      for_each(instructions(*Copy), removePaths);
    }
    Call->setCalledFunction(Copy);
  }
}

} // namespace vptrsan
