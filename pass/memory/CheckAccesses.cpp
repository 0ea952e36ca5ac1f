// CheckAccesses.cpp: emits the shadow check for each group of accesses.
//
// The inline test asks only whether the granules are wholly clean. If they are not, a cold block
// hands the accesses to the runtime one by one, each with its own source line.
#include "memory/CheckAccesses.h"
#include "emit/ColdBlocks.h"
#include "emit/Paths.h"
#include "emit/RuntimeCalls.h"
#include "memory/FindAccesses.h"
#include "memory/MergeAccesses.h"

namespace vptrsan {
namespace {

constexpr int64_t Granule = VPTRSAN_GRANULE;

// Returns the bits of a shadow byte that send the access to the slow path.
uint64_t maskOf(const Access &A) {
  return 0xff & ~(A.watchesVptrs() ? 0 : VPTRSAN_SHADOW_FLAGS) &
         ~(A.watchesMarks() ? 0 : VPTRSAN_SHADOW_MARKED) &
         ~(A.Carries ? VPTRSAN_SHADOW_GENERATION : 0);
}

// Returns whether the slow path would act on flags that the access must ignore.
bool needsTest(const Access &A) { return A.IsWrite && (A.SetsVptr || A.Carries); }

Value *loadMasked(IRBuilder<> &B, Value *Shadow, unsigned Granules, uint64_t Mask) {
  IntegerType *Word = B.getIntNTy(8 * bit_ceil(Granules));
  return B.CreateAnd(B.CreateAlignedLoad(Word, Shadow, Align(1)), ConstantInt::get(Word, Mask));
}

// Emits the inline test. The result is true if the shadow of any granule that the group touches
// sends an access to the slow path.
Value *emitTest(IRBuilder<> &B, const AccessGroup &Group) {
  const Access *Aligned = Group.begin();
  int64_t Begin = INT64_MAX, End = INT64_MIN;
  uint64_t AnyMask = 0;
  for (const Access &A : Group) {
    Begin = std::min(Begin, A.Offset);
    End = std::max(End, A.end());
    AnyMask |= maskOf(A);
    Aligned = A.Alignment > Aligned->Alignment ? &A : Aligned;
  }
  // Round the start down to the best alignment that is known of the group's addresses.
  const std::optional<int64_t> Anchor = Group.back().Anchor;
  const int64_t Alignment = Anchor ? Granule : static_cast<int64_t>(Aligned->Alignment.value());
  Begin -= (Begin - Anchor.value_or(Aligned->Offset)) & (Alignment - 1);
  const int64_t Granules = (End - Begin + Granule - 1) / Granule;
  if (Granules > static_cast<int64_t>(sizeof(uint64_t)))
    return B.getTrue();

  Value *Base = B.CreatePtrToInt(Aligned->Base, B.getInt64Ty());
  const auto ShadowAt = [&](int64_t Offset) {
    return Offset % Granule == 0 ? shadowOf(B, Base, Offset / Granule)
                                 : shadowOf(B, B.CreateAdd(Base, B.getInt64(Offset)));
  };
  uint64_t Mask = 0;
  if (Alignment == Granule) {
    for (const Access &A : Group)
      for (int64_t At = (A.Offset - Begin) / Granule; At <= (A.end() - 1 - Begin) / Granule; ++At)
        Mask |= maskOf(A) << 8 * At;
  } else {
    for (int64_t At = 0; At < Granules; ++At)
      Mask |= AnyMask << 8 * At;
  }
  Value *Dirt = loadMasked(B, ShadowAt(Begin), Granules, Mask);
  // Depending on the address, the span may reach into one more granule.
  if (End - Begin + Granule - Alignment > Granules * Granule)
    Dirt = B.CreateOr(Dirt,
                      B.CreateZExt(loadMasked(B, ShadowAt(End - 1), 1, AnyMask), Dirt->getType()));
  return B.CreateIsNotNull(Dirt);
}

void emitSlowPath(IRBuilder<> &B, const Access &A) {
  Module &M = *A.I->getModule();
  locateAt(B, *A.I);
  Value *Pointer = A.Offset ? B.CreatePtrAdd(A.Base, B.getInt64(A.Offset)) : A.Base;
  if (A.CopiedFrom && A.Path.empty())
    return callSlowPath(B, RUNTIME_FUNCTION(M, __vptrsan_copy),
                        {Pointer, A.CopiedFrom, B.getInt64(A.Size)});
  // The runtime takes one store of a whole vptr for deliberate hooking. A vector store stands for
  // source code that wrote the elements one by one, so it is reported to the runtime in halves.
  if (const auto *Store = dyn_cast<StoreInst>(A.I);
      Store && Store->getValueOperand()->getType()->isVectorTy() && A.Size == sizeof(void *)) {
    Access Half = A;
    Half.Size /= 2;
    emitSlowPath(B, Half);
    Half.Offset += static_cast<int64_t>(Half.Size);
    return emitSlowPath(B, Half);
  }
  if (A.Carries && !A.IsWrite)
    return A.Path.empty() ? callSlowPath(B, RUNTIME_FUNCTION(M, __vptrsan_load_carried),
                                         {Pointer, B.getInt64(A.Size)})
                          : callSlowPath(B, RUNTIME_FUNCTION(M, __vptrsan_load_carried_member),
                                         {Pointer, emitPath(M, A.Path), B.getInt64(A.Size)});
  if (!A.Path.empty())
    return callSlowPath(B,
                        A.IsWrite ? RUNTIME_FUNCTION(M, __vptrsan_store_member)
                                  : RUNTIME_FUNCTION(M, __vptrsan_load_member),
                        {Pointer, emitPath(M, A.Path), B.getInt64(A.Size)});
  if (A.Size <= 16 && isPowerOf2_64(A.Size)) {
    const char *Name = A.IsWrite ? "__vptrsan_store" : "__vptrsan_load";
    return callSlowPath(B,
                        declareRuntime(M, Name + Twine(A.Size),
                                       FunctionType::get(B.getVoidTy(), B.getPtrTy(), false)),
                        Pointer);
  }
  callSlowPath(
      B, A.IsWrite ? RUNTIME_FUNCTION(M, __vptrsan_store) : RUNTIME_FUNCTION(M, __vptrsan_load),
      {Pointer, B.getInt64(A.Size)});
}

void emitCheckedForm(IRBuilder<> &B, MemIntrinsic &Call) {
  Module &M = *Call.getModule();
  Value *To = Call.getRawDest(), *Size = B.CreateZExt(Call.getLength(), B.getInt64Ty());
  if (const auto *Copy = dyn_cast<MemTransferInst>(&Call))
    B.CreateCall(isa<MemMoveInst>(Copy) ? RUNTIME_FUNCTION(M, __vptrsan_memmove)
                                        : RUNTIME_FUNCTION(M, __vptrsan_memcpy),
                 {To, Copy->getRawSource(), Size});
  else
    B.CreateCall(RUNTIME_FUNCTION(M, __vptrsan_memset),
                 {To, B.CreateZExt(Call.getArgOperand(1), B.getInt32Ty()), Size});
}

void checkRange(MemIntrinsic &Call) {
  IRBuilder<> B(&Call);
  locateAt(B, Call);
  emitCheckedForm(B, Call);
  Call.eraseFromParent();
}

// Tests inline whether a short copy's ranges overlap. If they do, __vptrsan_memcpy reports it.
void checkOverlap(MemCpyInst &Copy) {
  IRBuilder<> B(&Copy);
  locateAt(B, Copy);
  const uint64_t Last = cast<ConstantInt>(Copy.getLength())->getZExtValue() - 1;
  Value *Distance = B.CreatePtrDiff(B.getInt8Ty(), Copy.getRawDest(), Copy.getRawSource());
  emitColdBlock(B, B.CreateICmpULE(B.CreateAdd(Distance, B.getInt64(Last)), B.getInt64(2 * Last)));
  emitCheckedForm(B, Copy);
}

// A short copy or fill has been checked in place. The code generator must not turn it into a call,
// which the runtime would check again, and also for locals that have no guard.
void keepInline(MemIntrinsic &Call) {
  const auto *Length = dyn_cast<ConstantInt>(Call.getLength());
  if (!Length || Length->getValue().ugt(MaxInlineSpan) ||
      !is_contained({Intrinsic::memcpy, Intrinsic::memset}, Call.getIntrinsicID()))
    return;
  IRBuilder<> B(&Call);
  if (auto *Copy = dyn_cast<MemCpyInst>(&Call))
    B.CreateMemCpyInline(Copy->getRawDest(), Copy->getDestAlign(), Copy->getRawSource(),
                         Copy->getSourceAlign(), Copy->getLength(), Copy->isVolatile());
  else
    B.CreateMemSetInline(Call.getRawDest(), Call.getDestAlign(), Call.getArgOperand(1),
                         Call.getLength(), Call.isVolatile());
  Call.eraseFromParent();
}

} // namespace

void checkAccesses(Function &F, const Locals &Variables) {
  SmallVector<MemIntrinsic *> Ranges;
  SmallVector<MemCpyInst *> ShortCopies;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<MemIntrinsic>(&I); Call && needsRangeCheck(*Call, Variables))
      Ranges.push_back(Call);
    else if (auto *Copy = dyn_cast<MemCpyInst>(&I); Copy && needsOverlapCheck(*Copy))
      ShortCopies.push_back(Copy);
  // Splitting a block moves all that follows the split. Working from the back keeps the time linear
  // in the length of the block.
  const SmallVector<AccessGroup, 0> Groups = mergeAccesses(F, Variables);
  const BlockSet Cold = findColdBlocks(F);
  Instruction *Previous = nullptr, *Position = nullptr;
  for (const AccessGroup &Group : reverse(Groups)) {
    // Several groups of one instruction must still be checked in order.
    Instruction *First = Group.front().I;
    if (First != std::exchange(Previous, First))
      Position = First;
    Instruction *Before = Position->getPrevNode();
    BasicBlock *Block = Position->getParent();
    IRBuilder<> B(Position);
    locateAt(B, *First);
    if (!Cold.contains(Block) || any_of(Group, needsTest))
      emitColdBlock(B, emitTest(B, Group));
    for (const Access &A : Group)
      emitSlowPath(B, A);
    Position = Before ? Before->getNextNode() : &Block->front();
  }
  for (MemIntrinsic *Call : Ranges)
    checkRange(*Call);
  for (MemCpyInst *Copy : reverse(ShortCopies))
    checkOverlap(*Copy);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<MemIntrinsic>(&I))
      keepInline(*Call);
}

} // namespace vptrsan
