// CarryGenerations.cpp: checks the generations of pointers, and sends them along.
#include "generations/CarryGenerations.h"
#include "Options.h"
#include "emit/Paths.h"
#include "emit/RuntimeCalls.h"
#include "generations/Generations.h"
#include "generations/Markers.h"
#include "members/NameMembers.h"
#include "stack/FindLocals.h"
#include "stack/TailCalls.h"
#include "llvm/ADT/PostOrderIterator.h"

namespace vptrsan {
namespace {

bool isNone(const Value *Generation) { return isa<Constant>(Generation); }

// A comparison still tells the program about a pointer that it has cast for the purpose.
Value *beforeCasts(Value *V) {
  while (isa<PtrToIntInst>(V) || eventOf(V) == Event::Drop)
    V = cast<Instruction>(V)->getOperand(0);
  return V;
}

// The copy of a getter that excuseSerialGetters has made returns a member that has no path.
bool readsSerialNumber(const LoadInst &Load) {
  const Function &F = *Load.getFunction();
  return isOnlyComparedWithVariable(Load) ||
         (Load.getType()->isIntegerTy() && F.hasLocalLinkage() && Load.hasOneUse() &&
          isa<ReturnInst>(Load.user_back()));
}

class Carrier {
public:
  explicit Carrier(Function &F) : F(F), Of(F) {}

  void run() {
    const bool ReturnsPointer =
        any_of(partsOf(F.getReturnType()), [](const Type *Part) { return Part->isPointerTy(); });
    const SmallVector<Instruction *> Exits =
        ReturnsPointer ? isolateExits(F) : SmallVector<Instruction *>();
    SmallVector<std::pair<BasicBlock *, SmallVector<Instruction *, 0>>, 0> Blocks;
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      Blocks.emplace_back(Block, SmallVector<Instruction *, 0>(make_pointer_range(*Block)));
    for (const auto &[Block, Code] : Blocks) {
      Checked = CheckedOnExit.lookup(Block->getUniquePredecessor());
      for (Instruction *I : Code)
        visit(*I);
      CheckedOnExit[Block] = Checked;
    }
    for (Instruction *Exit : Exits)
      visitExit(*Exit);
    Of.finish();
  }

private:
  // Returns the generation of a pointer if it needs a check here, or else null.
  Value *unchecked(Value *Pointer) {
    constexpr size_t MaxRemembered = 32;
    Value *Generation = Of.of(Pointer);
    if (isNone(Generation) || is_contained(Checked, Generation))
      return nullptr;
    if (Checked.size() < MaxRemembered)
      Checked.push_back(Generation);
    return Generation;
  }

  void checkMember(Instruction &I, Value *Address, uint64_t Size, bool IsWrite) {
    const StringRef Named = isExemptAccess(I) ? "" : pathOf(I, IsWrite);
    if (Value *Generation = Named.empty() ? nullptr : unchecked(Address)) {
      IRBuilder<> B(&I);
      locateAt(B, I);
      emitEvent(B, Event::Check,
                {Generation, Address, emitPath(*F.getParent(), Named), B.getInt64(Size)});
    }
  }

  void excuse(Instruction &I, Value *Pointer) {
    IRBuilder<> B(&I);
    if (Value *Generation = Of.of(Pointer); !isNone(Generation))
      emitEvent(B, Event::Compare, {Generation, B.getInt64(0), B.getTrue()});
  }

  void visitLoad(LoadInst &Load) {
    checkMember(Load, Load.getPointerOperand(), sizeOf(Load), false);
    if (Load.getType()->isPointerTy() && !Load.isAtomic())
      markCarrying(Load);
    if (pathOf(Load, false).empty() && readsSerialNumber(Load))
      excuse(Load, Load.getPointerOperand());
  }

  void visitComparison(ICmpInst &Comparison) {
    Value *Left = beforeCasts(Comparison.getOperand(0)),
          *Right = beforeCasts(Comparison.getOperand(1));
    if (!Left->getType()->isPointerTy() || Left->getType() != Right->getType() ||
        isa<ConstantPointerNull>(Left) || isa<ConstantPointerNull>(Right))
      return;
    Value *One = Of.of(Left), *Other = Of.of(Right);
    IRBuilder<> B(&Comparison);
    if (One != Other)
      emitEvent(B, Event::Compare, {One, Other, B.CreateICmpEQ(Left, Right)});
  }

  // The runtime carries generations through a longer copy, which becomes a call.
  void visitMemoryIntrinsic(MemIntrinsic &Call) {
    const auto *Length = dyn_cast<ConstantInt>(Call.getLength());
    const uint64_t Size = Length ? Length->getZExtValue() : 0;
    auto *Copy = dyn_cast<MemTransferInst>(&Call);
    if (!Size)
      return;
    if (Copy)
      checkMember(Call, Copy->getRawSource(), Size, false);
    checkMember(Call, Call.getRawDest(), Size, true);
    if (!Copy || Size < sizeof(void *) || Size > MaxInlineSpan || Copy->getDestAddressSpace() ||
        Copy->getSourceAddressSpace() ||
        std::min(Copy->getDestAlign().valueOrOne(), Copy->getSourceAlign().valueOrOne()) <
            sizeof(void *))
      return;
    markCarrying(Call);
    IRBuilder<> B(Call.getNextNode());
    emitEvent(B, Event::Copy, {Copy->getRawDest(), Copy->getRawSource(), B.getInt64(Size)});
  }

  void visitEnd(CallInst &End) {
    Value *Object = End.getArgOperand(0), *Named = End.getArgOperand(1);
    Value *Generation = Of.of(Object);
    IRBuilder<> B(&End);
    if (isChecked(F))
      emitEvent(B, Event::Check, {Generation, Object, Named, B.getInt64(0)});
    B.CreateCall(RUNTIME_FUNCTION(*F.getParent(), __vptrsan_end_generation),
                 {Object, Named, Generation});
  }

  void passArguments(CallBase &Call) {
    SmallVector<Value *> Operands(1 + VPTRSAN_PASSED_GENERATIONS,
                                  PoisonValue::get(Type::getInt64Ty(F.getContext())));
    for (unsigned Argument = 0; Argument < Call.arg_size(); ++Argument)
      if (const std::optional<unsigned> Slot =
              Generations::slotOf(*Call.getFunctionType(), Argument))
        Operands[1 + *Slot] = Of.of(Call.getArgOperand(Argument));
    if (all_of(Operands, isNone))
      return;
    Operands[0] = Call.getCalledOperand();
    IRBuilder<> B(&Call);
    emitEvent(B, Event::Pass, Operands);
  }

  void visitCall(CallBase &Call) {
    const Event Kind = eventOf(&Call);
    if (Kind == Event::End)
      return visitEnd(cast<CallInst>(Call));
    if (Kind == Event::Begin)
      Of.of(&Call);
    if (Kind == Event::Rebuild)
      excuse(Call, Call.getArgOperand(0));
    if (markerOf(&Call) == Marker::Check)
      if (Value *Generation = unchecked(Call.getArgOperand(CheckedObject))) {
        IRBuilder<> B(&Call);
        locateAt(B, Call);
        emitEvent(B, Event::CheckObject,
                  {Generation, Call.getArgOperand(CheckedObject), Call.getArgOperand(CheckedSite)});
      }
    if (mayCarryGenerations(Call))
      passArguments(Call);
    if (Kind == Event::Begin || (mayCarryGenerations(Call) && !Call.onlyReadsMemory()))
      Checked.clear();
  }

  void visit(Instruction &I) {
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      visitLoad(*Load);
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      checkMember(I, Store->getPointerOperand(), sizeOf(*Store->getValueOperand()), true);
      Of.store(*Store);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
      checkMember(I, I.getOperand(0), sizeOf(*I.getOperand(1)), true);
    } else if (auto *Comparison = dyn_cast<ICmpInst>(&I)) {
      visitComparison(*Comparison);
    } else if (auto *Memory = dyn_cast<MemIntrinsic>(&I)) {
      visitMemoryIntrinsic(*Memory);
    } else if (auto *Call = dyn_cast<CallBase>(&I)) {
      visitCall(*Call);
    }
  }

  // A function that is reached by a tail call answers this function's caller itself.
  void visitExit(Instruction &Exit) {
    auto *Return = dyn_cast<ReturnInst>(Exit.getParent()->getTerminator());
    if (!Return || Return->getReturnValue() == &Exit)
      return;
    SmallVector<Value *, 2> Results;
    for (unsigned Part = 0; Part < VPTRSAN_RETURNED_GENERATIONS; ++Part)
      Results.push_back(Of.of(Return->getReturnValue(), Part));
    if (all_of(Results, isNone))
      return;
    IRBuilder<> B(Return);
    storeTransfer(B, framePointer(B, 1), offsetof(vptrsan_transfer, caller));
    for (unsigned Part = 0; Part < std::min(Results.size(), partsOf(F.getReturnType()).size());
         ++Part)
      storeTransfer(B, Results[Part],
                    offsetof(vptrsan_transfer, results) + Part * sizeof(uint64_t));
  }

  [[nodiscard]] uint64_t sizeOf(const Value &V) const {
    return dataLayoutOf(F).getTypeStoreSize(V.getType());
  }

  Function &F;
  Generations Of;
  SmallVector<Value *, 4> Checked; // The generations that are checked since the last call.
  DenseMap<const BasicBlock *, SmallVector<Value *, 4>> CheckedOnExit;
};

} // namespace

void carryGenerations(Function &F) {
  if (!checksRecycled())
    return;
  if (!F.isPresplitCoroutine() && !F.hasFnAttribute(Attribute::Naked) &&
      F.hasFnAttribute(CarriesAttribute))
    Carrier(F).run();
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (const Event Kind = eventOf(&I); Kind != Event::None && Kind < Event::Load) {
      if (Kind <= Event::Drop)
        I.replaceAllUsesWith(I.getOperand(0));
      I.eraseFromParent();
    }
}

} // namespace vptrsan
