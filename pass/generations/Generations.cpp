// Generations.cpp: computes the generation of a value, as a second SSA value beside it.
#include "generations/Generations.h"
#include "cxxabi/Itanium.h"
#include "emit/RuntimeCalls.h"
#include "generations/Markers.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace vptrsan {
namespace {

bool isZero(const Value *Generation) { return isa<Constant>(Generation); }

// Returns whether the access is to whole words, outside the arguments that are passed in memory.
template <class Access> bool canCarry(const Access &I) {
  const auto *Parameter = dyn_cast<Argument>(getUnderlyingObject(I.getPointerOperand()));
  return !I.isAtomic() && I.getAlign() >= sizeof(void *) && I.getPointerAddressSpace() == 0 &&
         !(Parameter && Parameter->hasByValAttr());
}

// Returns whether the source has read a number. Unoptimised code reads each value as its own type.
bool readsNumber(const LoadInst &Load) {
  const MDNode *Tag = Load.getMetadata(LLVMContext::MD_tbaa);
  const auto *Type = Tag ? dyn_cast<MDNode>(Tag->getOperand(1)) : nullptr;
  const auto *Name = Type ? dyn_cast<MDString>(Type->getOperand(0)) : nullptr;
  return Load.getFunction()->hasOptNone() || (Name && Name->getString().starts_with("long"));
}

Value *addressOfPart(IRBuilder<> &B, Value *Address, Type *Whole, unsigned Part) {
  auto *Record = dyn_cast<StructType>(Whole);
  const DataLayout &DL = B.GetInsertBlock()->getModule()->getDataLayout();
  const uint64_t Offset =
      Record ? uint64_t{DL.getStructLayout(Record)->getElementOffset(Part)} : Part * sizeof(void *);
  return Offset ? B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Address, Offset) : Address;
}

// `array[i]` leaves the object that `array` points to, and `object->array[i]` does not. LLVM 22 may
// add the member's offset last, and then only a stride of numbers or pointers shows the difference.
bool staysInObject(const GetElementPtrInst &Step) {
  const Type *Element = Step.getSourceElementType();
  return Step.getNumIndices() == 0 || isa<Constant>(Step.getOperand(1)) ||
         isa<GetElementPtrInst>(Step.getPointerOperand()) ||
         (!Element->isAggregateType() && !Element->isIntegerTy(8));
}

} // namespace

SmallVector<Type *, 2> partsOf(Type *Whole) {
  if (const auto *Vector = dyn_cast<FixedVectorType>(Whole))
    return SmallVector<Type *, 2>(Vector->getNumElements(), Vector->getElementType());
  if (const auto *Record = dyn_cast<StructType>(Whole))
    return SmallVector<Type *, 2>(Record->elements());
  return {Whole};
}

bool mayHoldPointer(Type *Part) {
  return Part->isIntegerTy(64) || (Part->isPointerTy() && Part->getPointerAddressSpace() == 0);
}

bool mayCarryGenerations(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return !Call.isInlineAsm();
  return !Callee->isIntrinsic() && !isRuntimeFunction(*Callee) && !isGlobalOperatorNew(*Callee) &&
         !isGlobalOperatorDelete(*Callee) && !throwsOrCatches(Call) && !isDynamicCast(Call) &&
         !(Callee->isDeclaration() && isStandardFunction(*Callee));
}

Value *framePointer(IRBuilder<> &B, unsigned Depth) {
  return B.CreateIntrinsic(Intrinsic::frameaddress, B.getPtrTy(), B.getInt32(Depth));
}

Generations::Generations(Function &F)
    : F(F), Word(Type::getInt64Ty(F.getContext())), None(ConstantInt::get(Word, 0)) {
  for (const Instruction &I : F.getEntryBlock())
    if (const auto *Local = dyn_cast<AllocaInst>(&I);
        Local && Local->getAllocatedType()->isPointerTy() && isAllocaPromotable(Local))
      Variables.insert(Local);
}

std::optional<unsigned> Generations::slotOf(const FunctionType &Signature, unsigned Argument) {
  if (Argument >= Signature.getNumParams() || !Signature.getParamType(Argument)->isPointerTy())
    return std::nullopt;
  const unsigned Slot = count_if(Signature.params().take_front(Argument),
                                 [](const Type *Earlier) { return Earlier->isPointerTy(); });
  return Slot < VPTRSAN_PASSED_GENERATIONS ? std::optional(Slot) : std::nullopt;
}

Value *Generations::ofArgument(Argument &Parameter) {
  const std::optional<unsigned> Slot = slotOf(*F.getFunctionType(), Parameter.getArgNo());
  if (!Slot || Parameter.hasByValAttr() || Parameter.hasStructRetAttr())
    return None;
  if (!IsForUs) {
    IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    B.SetCurrentDebugLocation(DebugLoc());
    Value *Callee = loadTransfer(B, B.getPtrTy(), offsetof(vptrsan_transfer, callee));
    storeTransfer(B, ConstantPointerNull::get(B.getPtrTy()), offsetof(vptrsan_transfer, callee));
    IsForUs = cast<Instruction>(B.CreateICmpEQ(Callee, &F));
  }
  IRBuilder<> B(IsForUs->getNextNode());
  B.SetCurrentDebugLocation(DebugLoc());
  return B.CreateSelect(
      IsForUs,
      loadTransfer(B, Word, offsetof(vptrsan_transfer, arguments) + *Slot * sizeof(uint64_t)),
      None);
}

AllocaInst *Generations::twinOf(Value *Address) {
  AllocaInst *&Twin = Twins[Address];
  if (Twin)
    return Twin;
  Twin = IRBuilder<>(cast<Instruction>(Address)).CreateAlloca(Word);
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (B.GetInsertPoint()->comesBefore(Twin))
    B.SetInsertPoint(Twin->getNextNode());
  B.SetCurrentDebugLocation(DebugLoc());
  B.CreateStore(None, Twin);
  for (User *U : Address->users())
    if (auto *Store = dyn_cast<StoreInst>(U))
      PendingStores.push_back(Store);
  return Twin;
}

Value *Generations::ofLoad(LoadInst &Load, unsigned Part) {
  IRBuilder<> B(Load.getNextNode());
  B.SetCurrentDebugLocation(Load.getDebugLoc());
  Value *Address = Load.getPointerOperand();
  if (Variables.contains(Address))
    return B.CreateLoad(Word, twinOf(Address));
  const auto *Global = dyn_cast<GlobalVariable>(getUnderlyingObject(Address));
  if (!canCarry(Load) || isExemptAccess(Load) || (Global && Global->isConstant()) ||
      (!partsOf(Load.getType())[Part]->isPointerTy() && readsNumber(Load)))
    return None;
  markCarrying(Load);
  return emitEvent(B, Event::Load, addressOfPart(B, Address, Load.getType(), Part));
}

Value *Generations::ofCall(CallBase &Call, unsigned Part) {
  if (eventOf(&Call) == Event::Begin)
    return IRBuilder<>(&Call).CreateCall(
        RUNTIME_FUNCTION(*F.getParent(), __vptrsan_begin_generation),
        {Call.getArgOperand(0), Call.getArgOperand(1)});
  if (isDynamicCast(Call) || Call.isLaunderOrStripInvariantGroup())
    return of(Call.getArgOperand(0));
  if (!mayCarryGenerations(Call) || Part >= VPTRSAN_RETURNED_GENERATIONS ||
      !partsOf(Call.getType())[Part]->isPointerTy() || isa<CallBrInst>(Call) ||
      Call.returnDoesNotAlias())
    return None;
  Instruction *Next = instructionAfter(Call);
  if (!Next)
    return None;
  IRBuilder<> B(&Call);
  storeTransfer(B, ConstantPointerNull::get(B.getPtrTy()), offsetof(vptrsan_transfer, caller));
  B.SetInsertPoint(Next);
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  Value *Caller = loadTransfer(B, B.getPtrTy(), offsetof(vptrsan_transfer, caller));
  Value *Result =
      loadTransfer(B, Word, offsetof(vptrsan_transfer, results) + Part * sizeof(uint64_t));
  return B.CreateSelect(B.CreateICmpEQ(Caller, framePointer(B, 0)), Result, None);
}

Value *Generations::compute(Value *V, unsigned Part) {
  if (auto *Parameter = dyn_cast<Argument>(V))
    return ofArgument(*Parameter);
  if (auto *Load = dyn_cast<LoadInst>(V))
    return ofLoad(*Load, Part);
  if (auto *Call = dyn_cast<CallBase>(V))
    return ofCall(*Call, Part);
  auto *I = cast<Instruction>(V);
  if (auto *Step = dyn_cast<GetElementPtrInst>(I))
    return !I->getType()->isVectorTy() && staysInObject(*Step) ? of(I->getOperand(0)) : None;
  if (isa<PtrToIntInst, IntToPtrInst, FreezeInst>(I))
    return of(I->getOperand(0), Part);
  if (auto *Phi = dyn_cast<PHINode>(I)) {
    if (Phi->getNumIncomingValues() == 1)
      return of(Phi->getIncomingValue(0), Part);
    PHINode *Twin = IRBuilder<>(Phi).CreatePHI(Word, Phi->getNumIncomingValues());
    for (BasicBlock *Before : Phi->blocks())
      Twin->addIncoming(None, Before);
    Choices.push_back({Phi, Twin, Part});
    return Twin;
  }
  if (isa<SelectInst>(I) && !I->getOperand(0)->getType()->isVectorTy()) {
    Value *IfTrue = of(I->getOperand(1), Part), *IfFalse = of(I->getOperand(2), Part);
    return IfTrue == IfFalse ? IfTrue
                             : IRBuilder<>(I).CreateSelect(I->getOperand(0), IfTrue, IfFalse);
  }
  if (auto *Extract = dyn_cast<ExtractValueInst>(I))
    return Extract->getNumIndices() == 1 && I->getOperand(0)->getType()->isStructTy() &&
                   mayHoldPointer(I->getType())
               ? of(I->getOperand(0), Extract->getIndices()[0])
               : None;
  if (auto *Insert = dyn_cast<InsertValueInst>(I))
    return Insert->getIndices()[0] == Part ? of(I->getOperand(1)) : of(I->getOperand(0), Part);
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(I)) {
    const int Lane = Shuffle->getMaskValue(Part);
    const unsigned Lanes = partsOf(I->getOperand(0)->getType()).size();
    return Lane < 0 ? None : of(I->getOperand(Lane / Lanes), Lane % Lanes);
  }
  const auto *Lane = isa<ExtractElementInst, InsertElementInst>(I)
                         ? dyn_cast<ConstantInt>(I->getOperand(I->getNumOperands() - 1))
                         : nullptr;
  if (!Lane)
    return None;
  if (isa<ExtractElementInst>(I))
    return of(I->getOperand(0), Lane->getZExtValue());
  return Lane->equalsInt(Part) ? of(I->getOperand(1)) : of(I->getOperand(0), Part);
}

Value *Generations::of(Value *V, unsigned Part) {
  const SmallVector<Type *, 2> Parts = partsOf(V->getType());
  if (!isa<Instruction, Argument>(V) || Part >= Parts.size() || !mayHoldPointer(Parts[Part]))
    return None;
  // Unreachable code may define a value in terms of itself.
  if (const auto [Entry, IsNew] = Known.try_emplace({V, Part}, None); !IsNew)
    return Entry->second;
  Value *Generation = compute(V, Part);
  Known[{V, Part}] = Generation;
  return Generation;
}

void Generations::store(StoreInst &Store) {
  Value *Address = Store.getPointerOperand(), *Stored = Store.getValueOperand();
  if (Variables.contains(Address) || !canCarry(Store))
    return;
  const SmallVector<Type *, 2> Parts = partsOf(Stored->getType());
  if (!all_of(Parts, mayHoldPointer))
    return;
  SmallVector<Value *, 2> Carried;
  for (unsigned Part = 0; Part < Parts.size(); ++Part)
    Carried.push_back(of(Stored, Part));
  // The check of any other store removes the old generation, but code that opts out has no checks.
  if (all_of(Carried, isZero) && !(isExemptAccess(Store) && Parts[0]->isPointerTy()))
    return;
  markCarrying(Store);
  IRBuilder<> B(Store.getNextNode());
  B.SetCurrentDebugLocation(Store.getDebugLoc());
  for (unsigned Part = 0; Part < Parts.size(); ++Part)
    emitEvent(B, Event::Store, {addressOfPart(B, Address, Stored->getType(), Part), Carried[Part]});
}

void Generations::removeConstantPhis() {
  SmallPtrSet<const Value *, 16> Constants;
  for (const Choice &Next : Choices)
    Constants.insert(Next.Twin);
  SmallVector<const Value *> Varying;
  for (const Choice &Next : Choices)
    if (any_of(Next.Twin->incoming_values(),
               [&](const Value *V) { return !isZero(V) && !Constants.contains(V); }))
      Varying.push_back(Next.Twin);
  while (!Varying.empty())
    if (const Value *Phi = Varying.pop_back_val(); Constants.erase(Phi))
      append_range(Varying, Phi->users());
  for (const Choice &Next : Choices)
    if (Constants.contains(Next.Twin)) {
      Next.Twin->replaceAllUsesWith(None);
      Next.Twin->eraseFromParent();
    }
}

void Generations::finish() {
  for (size_t Done = 0; Done < Choices.size() || !PendingStores.empty();) {
    if (!PendingStores.empty()) {
      StoreInst *Store = PendingStores.pop_back_val();
      Value *Generation = of(Store->getValueOperand());
      IRBuilder<>(Store).CreateStore(Generation, Twins[Store->getPointerOperand()]);
      continue;
    }
    const Choice Next = Choices[Done++];
    for (unsigned Edge = 0; Edge < Next.Twin->getNumIncomingValues(); ++Edge)
      Next.Twin->setIncomingValue(Edge, of(Next.Original->getIncomingValue(Edge), Next.Part));
  }
  removeConstantPhis();
}

} // namespace vptrsan
