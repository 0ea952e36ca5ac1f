// Destroyers.cpp: finds the explicit destructions in a function, and what it does with their
// storage.
#include "members/Destroyers.h"
#include "emit/RuntimeCalls.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"

namespace vptrsan {
namespace {

// A function with more instructions than this does more than to destroy its argument.
constexpr unsigned MaxWrapperSize = 64;

using Blocks = df_iterator_default_set<BasicBlock *>;

bool isReference(const CallBase &Call, unsigned Index) {
  return Call.getParamDereferenceableBytes(Index) || Call.getParamDereferenceableOrNullBytes(Index);
}

Blocks blocksAfter(BasicBlock *Start) {
  Blocks Found;
  for (BasicBlock *Next : successors(Start))
    for ([[maybe_unused]] BasicBlock *Block : depth_first_ext(Next, Found)) {
    }
  return Found;
}

// Returns the places after which none of `Uses` can run, on the paths that leave `Start`.
SmallVector<Instruction *, 2> findEnds(BasicBlock *Start, const Blocks &Later,
                                       ArrayRef<Instruction *> Uses) {
  Blocks Live; // A use can be reached from the start of these.
  SmallDenseMap<BasicBlock *, Instruction *> LastUses;
  for (Instruction *Use : Uses) {
    LastUses[Use->getParent()] = Use;
    for ([[maybe_unused]] BasicBlock *Block : inverse_depth_first_ext(Use->getParent(), Live)) {
    }
  }
  SmallSetVector<Instruction *, 2> Ends;
  for (BasicBlock &Block : *Start->getParent()) {
    if (!Live.contains(&Block) || (&Block != Start && !Later.contains(&Block)))
      continue;
    Instruction *Last = LastUses.lookup(&Block);
    const auto IsLive = [&](BasicBlock *Next) { return Live.contains(Next); };
    if (Last && !Last->isTerminator() && none_of(successors(&Block), IsLive)) {
      if (!Block.getTerminatingMustTailCall())
        Ends.insert(isa<PHINode>(Last) ? &*Block.getFirstInsertionPt() : Last->getNextNode());
    } else if (isa<ReturnInst>(Block.getTerminator()) && !Block.getTerminatingMustTailCall()) {
      Ends.insert(Block.getTerminator());
    } else {
      for (BasicBlock *Next : successors(&Block))
        if (!IsLive(Next) && !Next->isEHPad())
          Ends.insert(&*Next->getFirstInsertionPt());
    }
  }
  return Ends.takeVector();
}

// Returns whether a coroutine's frame may have been freed by the time that `I` runs.
bool mayOutliveFrame(Instruction &I) {
  const auto Is = [](const Instruction &Call, Intrinsic::ID Wanted) {
    const auto *Known = dyn_cast<IntrinsicInst>(&Call);
    return Known && Known->getIntrinsicID() == Wanted;
  };
  for (BasicBlock *Block : inverse_depth_first(I.getParent()))
    for (Instruction &Earlier : *Block)
      if (Block == I.getParent()
              ? (Is(Earlier, Intrinsic::coro_free) || Is(Earlier, Intrinsic::coro_save)) &&
                    Earlier.comesBefore(&I)
              : Is(Earlier, Intrinsic::coro_free))
        return true;
  return false;
}

} // namespace

std::optional<Destruction> Destroyers::asDestruction(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->arg_empty() || isa<IntrinsicInst>(Call) || markerOf(Call) != Marker::None ||
      Info.isNote(Call))
    return std::nullopt;
  Value *First = Call->getArgOperand(0);
  if (const CallInst *Note = Info.asNote(First, tag::Role::Destroyed))
    return Destruction{Call, First, true, Info.methodOf(*Note).Owner};
  Function *Callee = Call->getCalledFunction();
  if (const std::optional<unsigned> Index = Callee ? destroyedArgumentOf(*Callee) : std::nullopt)
    return Destruction{Call, Call->getArgOperand(*Index), false, nullptr};
  return std::nullopt;
}

std::optional<unsigned> Destroyers::destroyedArgumentOf(Function &F) {
  if (const auto [Entry, IsNew] = DestroyedArguments.try_emplace(&F); !IsNew)
    return Entry->second;
  if (F.isDeclaration() || isDestructorSymbol(F) || F.getInstructionCount() > MaxWrapperSize)
    return std::nullopt;
  for (Instruction &I : instructions(F)) {
    const std::optional<Destruction> Event = asDestruction(I);
    const auto *Parameter =
        Event ? dyn_cast<Argument>(Keys.originOf(Event->Object, false)) : nullptr;
    // A member at the start of a standard class, as in an optional, is not that class's object.
    if (!Parameter || (isStandardFunction(F) && Parameter->getDereferenceableBytes()))
      continue;
    const Pointers::Key Object = Keys.keyOf(Parameter, false);
    if (none_of(instructions(F), [&](Instruction &Other) { return handsOn(Other, Object, false); }))
      return DestroyedArguments[&F] = Parameter->getArgNo();
  }
  return std::nullopt;
}

// A reference, and so also `this`, is a use of the object and not of its storage.
bool Destroyers::handsOn(Instruction &I, Pointers::Key Object, bool ToHolder) {
  const auto IsObject = [&](const Value *V) {
    return V->getType()->isPointerTy() && Keys.keyOf(V, ToHolder) == Object;
  };
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return !isa<AllocaInst>(Store->getPointerOperand()) && IsObject(Store->getValueOperand());
  if (isa<PtrToIntInst>(I))
    return IsObject(I.getOperand(0));
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || isa<IntrinsicInst>(Call) || markerOf(Call) != Marker::None || Info.isNote(Call))
    return false;
  return any_of(Call->args(),
                [&](const Use &U) {
                  return isReference(*Call, U.getOperandNo())
                             ? Keys.keyOfContents(U, ToHolder) == Object
                             : IsObject(U);
                }) &&
         !asDestruction(I);
}

// Returns whether the instruction passes `Object` to a function of this file that does nothing with
// the pointer but to access members.
bool Destroyers::onlyLends(Instruction &I, Pointers::Key Object) {
  auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->isDeclaration() || Callee->isVarArg())
    return false;
  bool IsPassed = false;
  for (const Argument &Parameter : Callee->args()) {
    const Value *Passed = Call->getArgOperand(Parameter.getArgNo());
    if (!Passed->getType()->isPointerTy() || Keys.keyOf(Passed, false) != Object)
      continue;
    const Pointers::Key Inside = Keys.keyOf(&Parameter, true);
    if (any_of(instructions(*Callee), [&](Instruction &Use) { return handsOn(Use, Inside, true); }))
      return false;
    IsPassed = true;
  }
  return IsPassed;
}

void Destroyers::followStorage(Destruction &Event) {
  BasicBlock *Start = Event.Call->getParent();
  const Blocks Later = blocksAfter(Start);
  const Pointers::Key Exact = Keys.keyOf(Event.Object, false),
                      Holder = Keys.keyOf(Event.Object, true);
  // A pool calls the destructor itself, or through the standard library. Code that calls some other
  // function for it, and then passes the pointer to one that reads members, uses a stale pointer.
  const bool IsUsersCode = !Event.IsDirect && !isStandardFunction(*Event.Call->getCalledFunction());
  SmallVector<Instruction *> Uses;
  for (Instruction &I : instructions(*Start->getParent())) {
    const bool Follows =
        Later.contains(I.getParent()) || (I.getParent() == Start && Event.Call->comesBefore(&I));
    if (!Follows || (IsUsersCode && onlyLends(I, Exact)))
      continue;
    const bool IsHandedOn = handsOn(I, Holder, true), IsReleased = handsOn(I, Exact, false);
    Event.How |= (IsHandedOn || IsReleased ? VPTRSAN_DESTRUCTION_IS_OPEN : 0) |
                 (IsReleased ? VPTRSAN_DESTRUCTION_RELEASES : 0);
    if (IsHandedOn || IsReleased || any_of(I.operands(), [&](const Value *Operand) {
          return Operand->getType()->isPointerTy() && Keys.keyOf(Operand, true) == Holder;
        }))
      Uses.push_back(&I);
  }
  if (!(Event.How & VPTRSAN_DESTRUCTION_IS_OPEN))
    return;
  Event.Ends = findEnds(Start, Later, Uses);
  if (Start->getParent()->isPresplitCoroutine())
    erase_if(Event.Ends, [](Instruction *End) { return mayOutliveFrame(*End); });
  Event.Repeats = Later.contains(Start);
}

SmallVector<Destruction> Destroyers::findIn(Function &F) {
  SmallVector<Destruction> Events;
  for (Instruction &I : instructions(F)) {
    std::optional<Destruction> Event = asDestruction(I);
    if (!Event)
      continue;
    // A standard container never touches an element that it has destroyed, and only a constructor
    // brings one back. Its member functions are those whose first argument is a reference.
    if (!isStandardFunction(F))
      followStorage(*Event);
    else if (!F.arg_empty() && F.getParamDereferenceableBytes(0) && !destroyedArgumentOf(F))
      Event->How = VPTRSAN_DESTRUCTION_RELEASES;
    if (Event->IsDirect || Event->How)
      Events.push_back(std::move(*Event));
  }
  return Events;
}

} // namespace vptrsan
