// ElementUses.cpp: finds where an unoptimised function uses an element whose address it has
// computed.
#include "bounds/ElementUses.h"

namespace vptrsan {
namespace {

// A function such as std::addressof takes a reference only to give its address back.
bool mayOnlyForward(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Call.arg_size() == 1 && Callee->getName().contains("addressof");
}

// With _FORTIFY_SOURCE or -fno-builtin, these are calls and no intrinsics.
bool copiesOrFills(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return isa<MemIntrinsic>(I) ||
         (Call && Call->arg_size() == 3 &&
          is_contained({"memcpy", "memmove", "memset"},
                       Call->getCalledOperand()->getName().split(".inline").first));
}

class ElementWalker {
public:
  ElementWalker(const DataLayout &DL, uint64_t ElementSize, const DominatorTree &Tree,
                ClassInfo &Info)
      : DL(DL), ElementSize(ElementSize), Tree(Tree), Info(Info) {}

  void walk(Value &Pointer, int64_t Offset) {
    for (Use &U : Pointer.uses())
      visit(*cast<Instruction>(U.getUser()), U, Offset);
  }

  SmallVector<ElementUse, 2> Found;

private:
  void visit(Instruction &I, Use &U, int64_t Offset) {
    auto *Store = dyn_cast<StoreInst>(&I);
    if (auto *Step = dyn_cast<GetElementPtrInst>(&I)) {
      APInt Added(64, 0);
      if (const auto *First = dyn_cast<Constant>(Step->getOperand(1));
          First && First->isNullValue())
        walk(*Step,
             Offset + (Step->accumulateConstantOffset(DL, Added) ? Added.getSExtValue() : 0));
    } else if (Store && U.getOperandNo() != StoreInst::getPointerOperandIndex()) {
      walkVariable(*Store, Offset);
    } else if (isa<LoadInst, StoreInst>(I)) {
      Found.push_back({&I, Offset, DL.getTypeStoreSize(getLoadStoreType(&I)), Store != nullptr});
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) && U.getOperandNo() == 0) {
      Found.push_back({&I, Offset, DL.getTypeStoreSize(I.getOperand(1)->getType()), true});
    } else if (copiesOrFills(I)) {
      // A longer copy or fill may be meant for the members after the array.
      const auto *Length = dyn_cast<ConstantInt>(I.getOperand(2));
      if (Length && !Length->isZero() && Length->getValue().ule(ElementSize))
        Found.push_back({&I, Offset, Length->getZExtValue(), U.getOperandNo() == 0});
    } else if (const auto *Call = dyn_cast<CallBase>(&I); Call && Call->isArgOperand(&U)) {
      visitCall(cast<CallBase>(I), Call->getArgOperandNo(&U), Offset);
    } else if (isa<ReturnInst>(I) && I.getFunction()->hasRetAttribute(Attribute::Dereferenceable)) {
      Found.push_back({&I, Offset, 0, false, true});
    }
  }

  // Clang marks references and `this` as dereferenceable.
  void visitCall(CallBase &Call, unsigned Argument, int64_t Offset) {
    const bool IsString = Info.asNote(&Call, tag::Role::UsedString);
    if (!IsString && Info.isNote(&Call))
      walk(Call, Offset);
    else if (IsString || Call.isByValArgument(Argument) ||
             (Call.getParamDereferenceableBytes(Argument) && !mayOnlyForward(Call)))
      Found.push_back({&Call, Offset});
  }

  void walkVariable(StoreInst &Store, int64_t Offset) {
    auto *Variable = dyn_cast<AllocaInst>(Store.getPointerOperand());
    const auto LeavesItAlone = [&](const User *U) {
      const auto *Other = dyn_cast<StoreInst>(U);
      return U == &Store || isa<LoadInst>(U) || cast<Instruction>(U)->isLifetimeStartOrEnd() ||
             (Other && isa<ConstantPointerNull>(Other->getValueOperand()) &&
              Tree.dominates(Other, &Store));
    };
    if (!Variable || !all_of(Variable->users(), LeavesItAlone))
      return;
    for (User *U : Variable->users())
      if (auto *Load = dyn_cast<LoadInst>(U); Load && Load->getType()->isPointerTy() &&
                                              Tree.isReachableFromEntry(Load->getParent()) &&
                                              Tree.dominates(&Store, Load))
        walk(*Load, Offset);
  }

  const DataLayout &DL;
  const uint64_t ElementSize;
  const DominatorTree &Tree;
  ClassInfo &Info;
};

} // namespace

SmallVector<ElementUse, 2> findElementUses(Instruction &Element, uint64_t ElementSize,
                                           const DominatorTree &Tree, ClassInfo &Info) {
  ElementWalker Walker(dataLayoutOf(Element), ElementSize, Tree, Info);
  Walker.walk(Element, 0);
  SmallVector<ElementUse, 2> First;
  // The users come roughly in reverse order, so this way round the list stays short.
  for (const ElementUse &Next : reverse(Walker.Found)) {
    const auto Precedes = [&](const ElementUse &A, const ElementUse &B) {
      return A.At == B.At || Tree.dominates(A.At, B.At);
    };
    if (any_of(First, [&](const ElementUse &Kept) { return Precedes(Kept, Next); }))
      continue;
    erase_if(First, [&](const ElementUse &Kept) { return Precedes(Next, Kept); });
    First.push_back(Next);
  }
  return First;
}

} // namespace vptrsan
