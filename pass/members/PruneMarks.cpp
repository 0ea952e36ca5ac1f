// PruneMarks.cpp: removes the markers of marks that no access could meet.
#include "members/PruneMarks.h"
#include "ClassRecord.h"
#include "cxxabi/Itanium.h"
#include "emit/Paths.h"
#include "emit/RuntimeCalls.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"

namespace vptrsan {
namespace {

using Offsets = SmallDenseMap<Instruction *, int64_t, 16>;

// Finds where in a local each of its users points. Returns false if the address is seen elsewhere.
bool gatherUsers(Value *Pointer, int64_t Offset, const DataLayout &DL, Offsets &Users) {
  return all_of(Pointer->uses(), [&](Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    if (auto *Step = dyn_cast<GetElementPtrInst>(I)) {
      APInt Distance(64, 0);
      return Step->accumulateConstantOffset(DL, Distance) &&
             gatherUsers(Step, Offset + Distance.getSExtValue(), DL, Users);
    }
    Users[I] = Offset;
    if (isa<StoreInst>(I))
      return U.getOperandNo() == StoreInst::getPointerOperandIndex();
    return isa<LoadInst, MemIntrinsic, ICmpInst>(I) || I->isLifetimeStartOrEnd() ||
           (markerOf(I) != Marker::None && U.getOperandNo() == 0);
  });
}

uint64_t markedSizeOf(const CallInst &Mark) {
  const auto *Record = dyn_cast<GlobalVariable>(Mark.getArgOperand(1));
  return Record ? headerOf(cast<ConstantDataArray>(Record->getInitializer())->getRawDataValues())
                      .data_size
                : UINT32_MAX;
}

// Such a marker only keeps the optimiser from shortening the copy before it.
bool unmarksNothing(const Instruction &I) {
  const auto *Size = markerOf(&I) == Marker::Unmark ? dyn_cast<Constant>(I.getOperand(1)) : nullptr;
  return Size && Size->isNullValue();
}

// Returns whether some path leads from a mark to a use that it could stop, with no new object
// between.
bool mayBeMet(CallInst &Mark, const Offsets &Users) {
  const int64_t Begin = Users.lookup(&Mark);
  const uint64_t Size = markedSizeOf(Mark);
  SmallVector<Instruction *> Pending = {Mark.getNextNode()};
  SmallPtrSet<const BasicBlock *, 16> Seen;
  while (!Pending.empty())
    for (Instruction *I = Pending.pop_back_val(); I; I = I->getNextNode()) {
      const auto User = Users.find(I);
      const Marker Kind = User == Users.end() ? Marker::None : markerOf(I);
      if (User != Users.end() &&
          (I->isLifetimeStartOrEnd() || (is_contained({Marker::Place, Marker::Unmark}, Kind) &&
                                         User->second <= Begin && !unmarksNothing(*I))))
        break;
      if (User != Users.end() && static_cast<uint64_t>(User->second - Begin) < Size &&
          (Kind == Marker::CheckCall || !pathOf(*I, false).empty() || !pathOf(*I, true).empty()))
        return true;
      if (I->isTerminator())
        for (BasicBlock *Next : successors(I))
          if (Seen.insert(Next).second)
            Pending.push_back(&Next->front());
    }
  return false;
}

bool endsStorage(const Instruction &I, const Value *Storage) {
  if (isa<ReturnInst>(I))
    return isa<AllocaInst>(Storage);
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (Callee && Callee->getIntrinsicID() == Intrinsic::lifetime_end)
    return lifetimePointer(cast<IntrinsicInst>(I)) == Storage;
  return Callee && (isGlobalOperatorDelete(*Callee) || Callee->getName() == "free") &&
         !Call->arg_empty() && Call->getArgOperand(0) == Storage;
}

// Looks along the one path that leaves a marker, as far as the next call.
bool precedesEndOfStorage(const CallInst &Mark) {
  constexpr unsigned Reach = 32;
  const Value *Storage = getUnderlyingObject(Mark.getArgOperand(0));
  const Instruction *I = Mark.getNextNode();
  for (unsigned Count = 0; I && Count < Reach; ++Count) {
    if (endsStorage(*I, Storage))
      return true;
    if (isa<CallBase>(I) && !isa<IntrinsicInst>(I) && !concernsMarks(markerOf(I)))
      return false;
    if (markerOf(I) == Marker::CheckCall ||
        (isa<LoadInst>(I) && isa<AllocaInst>(Storage) && !pathOf(*I, false).empty()))
      return false;
    const BasicBlock *Next = I->getParent()->getUniqueSuccessor();
    I = !I->isTerminator() ? I->getNextNode() : Next ? &Next->front() : nullptr;
  }
  return false;
}

// Inlining a function like std::destroy_at brings its marker next to that of its caller.
void foldAmendments(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Instruction *Before = I.getPrevNode();
    if (markerOf(&I) != Marker::AmendMark || !Before || markerOf(Before) != Marker::MarkDestroyed ||
        Before->getOperand(0) != I.getOperand(0))
      continue;
    const auto *First = dyn_cast<ConstantInt>(Before->getOperand(2));
    const auto *Second = dyn_cast<ConstantInt>(I.getOperand(1));
    if (!First || !Second)
      continue;
    const uint64_t Kept = First->getZExtValue() & ~uint64_t{VPTRSAN_DESTRUCTION_IS_OPEN};
    Before->setOperand(2, ConstantInt::get(First->getType(), Kept | Second->getZExtValue()));
    I.eraseFromParent();
  }
}

} // namespace

bool pruneLocalMarks(Function &F) {
  SmallSetVector<Value *, 4> Locals;
  for (Instruction &I : instructions(F))
    if (concernsMarks(markerOf(&I)))
      if (auto *Local = dyn_cast<AllocaInst>(getUnderlyingObject(I.getOperand(0))))
        Locals.insert(Local);
  bool Changed = false;
  for (Value *Local : Locals) {
    Offsets Users;
    if (!gatherUsers(Local, 0, dataLayoutOf(F), Users) || any_of(Users, [&](const auto &User) {
          return markerOf(User.first) == Marker::MarkDestroyed &&
                 mayBeMet(*cast<CallInst>(User.first), Users);
        }))
      continue;
    for (const auto &[User, Offset] : Users)
      if (concernsMarks(markerOf(User))) {
        User->eraseFromParent();
        Changed = true;
      }
  }
  return Changed;
}

void pruneShortMarks(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (unmarksNothing(I))
      I.eraseFromParent();
  foldAmendments(F);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    const Marker Kind = markerOf(&I);
    // A marker that opens a mark must stay, because a callee may have set that mark.
    const auto *How = Kind == Marker::AmendMark ? dyn_cast<ConstantInt>(I.getOperand(1)) : nullptr;
    const bool Sets = Kind == Marker::MarkDestroyed ||
                      (How && !(How->getZExtValue() & VPTRSAN_DESTRUCTION_IS_OPEN));
    if ((Sets && precedesEndOfStorage(cast<CallInst>(I))) ||
        (Kind == Marker::AmendMark && isa<ConstantPointerNull>(I.getOperand(0))))
      I.eraseFromParent();
  }
}

} // namespace vptrsan
