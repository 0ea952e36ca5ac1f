// InlineEvents.cpp: turns the markers of constructions and destructions into inline code.
#include "objects/InlineEvents.h"
#include "emit/RuntimeCalls.h"
#include "objects/ChooseInlineEvents.h"
#include "vptrsan/abi_events.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vptrsan {
namespace {

// The two bits of an address that choose a granule lie this much further left in a record.
constexpr unsigned GranuleShift = VPTRSAN_RECORD_GRANULE_SHIFT - VPTRSAN_SHADOW_SCALE;
constexpr uint64_t GranuleBits = uint64_t{VPTRSAN_RECORD_GRANULES - 1} * VPTRSAN_GRANULE;

vptrsan_event eventOf(const CallInst &Call) {
  static_assert(static_cast<int>(Marker::DestroyEnd) - static_cast<int>(Marker::Construct) ==
                VPTRSAN_EVENT_DESTROY_END);
  return static_cast<vptrsan_event>(static_cast<int>(markerOf(&Call)) -
                                    static_cast<int>(Marker::Construct));
}

class EventInliner {
public:
  explicit EventInliner(CallInst &Call)
      : Call(Call), M(*Call.getModule()), B(&Call), Word(B.getInt64Ty()), Event(eventOf(Call)),
        Choice(inlineEventOf(Call)), Object(Call.getArgOperand(0)),
        Callers(Call.getArgOperand(Call.arg_size() - 1)),
        Events(M.getOrInsertGlobal("__vptrsan_events", B.getInt8Ty())) {}

  void run() {
    BasicBlock *Head = Call.getParent();
    Done = Head->splitBasicBlock(&Call);
    Head->getTerminator()->eraseFromParent();
    Slow = BasicBlock::Create(M.getContext(), "", Head->getParent());
    IRBuilder<> InSlow(Slow), InDone(&Call);
    SlowSite = InSlow.CreatePHI(Word, 2);
    SlowCallers = InSlow.CreatePHI(Word, 2);
    FinalCallers = InDone.CreatePHI(Word, 2);
    moveTo(Head);

    Address = B.CreatePtrToInt(Object, Word);
    Flags = flagsOf(B, Address);
    if (Event == VPTRSAN_EVENT_DESTROY_END)
      testEnding();
    else
      requireZero(B.CreateOr(misalignment(), B.CreateAnd(load(Flags, 0, 1), ForbiddingBits)));
    findRecord();
    testRecord();
    apply();
    finish(B.CreateBr(Done));

    moveTo(Slow);
    callRuntime();
    Callers = SlowCallers;
    finish(B.CreateBr(Done));
    Call.replaceAllUsesWith(FinalCallers);
    Call.eraseFromParent();
    for (PHINode *Join : {SlowSite, SlowCallers, FinalCallers})
      if (Value *Same = Join->use_empty() ? Join : Join->hasConstantValue()) {
        Join->replaceAllUsesWith(Same == Join ? PoisonValue::get(Word) : Same);
        Join->eraseFromParent();
      }
  }

private:
  // These bits are set only in a granule that is not wholly addressable.
  static constexpr uint64_t ForbiddingBits = VPTRSAN_SHADOW_POISON | (VPTRSAN_GRANULE - 1);

  void moveTo(BasicBlock *Block) {
    B.SetInsertPoint(Block);
    B.SetCurrentDebugLocation(Call.getDebugLoc());
  }

  BasicBlock *newBlock() { return BasicBlock::Create(M.getContext(), "", Done->getParent(), Done); }

  // Notes that this branch may lead past the event.
  void finish(Instruction *Branch) { FinalCallers->addIncoming(Callers, Branch->getParent()); }

  // Leaves for the runtime unless `Condition` holds.
  void require(Value *Condition) {
    BasicBlock *Next = newBlock();
    SlowSite->addIncoming(Site, B.GetInsertBlock());
    SlowCallers->addIncoming(Callers, B.GetInsertBlock());
    B.CreateCondBr(Condition, Next, Slow, weightsFor(M.getContext(), true));
    moveTo(Next);
  }

  void requireZero(Value *Bits) { require(B.CreateIsNull(Bits)); }

  Value *load(Value *Base, uint64_t Offset, unsigned Bytes = sizeof(uint64_t)) {
    Value *At = Offset ? B.CreateConstGEP1_64(B.getInt8Ty(), Base, Offset) : Base;
    return B.CreateZExt(B.CreateAlignedLoad(B.getIntNTy(8 * Bytes), At, Align(1)), Word);
  }

  Value *mix(Value *Hash) { return B.CreateMul(Hash, B.getInt64(VPTRSAN_EVENT_MULTIPLIER)); }

  Value *misalignment() { return B.CreateAnd(Address, VPTRSAN_GRANULE - 1); }

  // Goes on only if the object has one live vptr, at its start. If it has none, a base's destructor
  // has ended it already.
  void testEnding() {
    const uint64_t Size = cast<ConstantInt>(Call.getArgOperand(1))->getZExtValue();
    const uint64_t Granules = divideCeil(Size, VPTRSAN_GRANULE);
    Value *Others = misalignment();
    for (uint64_t At = 1; At < Granules; At += sizeof(uint64_t)) {
      const uint64_t Count = std::min<uint64_t>(Granules - At, sizeof(uint64_t));
      const uint64_t Mask = VPTRSAN_SHADOW_VPTR * (UINT64_MAX / 0xff) >> (64 - 8 * Count);
      Others = B.CreateOr(Others, B.CreateAnd(load(Flags, At, bit_ceil(Count)), Mask));
    }
    requireZero(Others);
    Value *First = load(Flags, 0, 1);
    BasicBlock *IsLive = newBlock();
    finish(B.CreateCondBr(B.CreateIsNull(First), Done, IsLive));
    moveTo(IsLive);
    if (Choice != InlineEvent::Other)
      First = B.CreateAnd(First, ~uint64_t{VPTRSAN_SHADOW_DYING});
    require(B.CreateICmpEQ(First, B.getInt64(VPTRSAN_SHADOW_VPTR)));
  }

  // Returns the place of a word in one of the two tables of records.
  Value *placeIn(size_t Table, Value *Index) {
    Value *Regions = B.CreateConstGEP1_64(B.getInt8Ty(), Events, Table);
    Value *Region = B.CreateLoad(
        B.getPtrTy(), B.CreateGEP(B.getPtrTy(), Regions, B.CreateLShr(Index, VPTRSAN_REGION_BITS)));
    require(B.CreateIsNotNull(Region));
    return B.CreatePtrAdd(
        Region, B.CreateAnd(Index, maskTrailingOnes<uint64_t>(VPTRSAN_REGION_BITS) & ~uint64_t{7}));
  }

  void findRecord() {
    Value *Dense = placeIn(offsetof(vptrsan_events, dense),
                           B.CreateLShr(Address, Log2_32(VPTRSAN_RECORD_GRANULES)));
    Value *InDense = load(Dense, 0);
    Value *Differs =
        B.CreateAnd(B.CreateXor(B.CreateLShr(InDense, GranuleShift), Address), GranuleBits);
    BasicBlock *Found = BasicBlock::Create(M.getContext());
    IRBuilder<> InFound(Found);
    Place = InFound.CreatePHI(B.getPtrTy(), 3);
    Record = InFound.CreatePHI(Word, 3);
    const auto Arrive = [&](Value *At, Value *Contents) {
      Place->addIncoming(At, B.GetInsertBlock());
      Record->addIncoming(Contents, B.GetInsertBlock());
    };
    for (Value *ZeroIfServes : {Differs, InDense}) {
      BasicBlock *Next = newBlock();
      Arrive(Dense, InDense);
      B.CreateCondBr(B.CreateIsNull(ZeroIfServes), Found, Next);
      moveTo(Next);
    }
    // The runtime clears a slab of the ended records that are in a new object's way.
    if (Event == VPTRSAN_EVENT_CONSTRUCT && Choice != InlineEvent::OnLocal)
      require(B.CreateIsNotNeg(InDense));
    Value *Sparse = placeIn(offsetof(vptrsan_events, sparse), Address);
    Arrive(Sparse, load(Sparse, 0));
    B.CreateBr(Found);
    Found->insertInto(Done->getParent(), Done);
    moveTo(Found);
  }

  // Rules out the records for which the bits in the key do not decide the change.
  void testRecord() {
    if (Event == VPTRSAN_EVENT_CONSTRUCT_MORE)
      require(B.CreateIsNotNull(
          B.CreateAnd(Record, VPTRSAN_RECORD_OVERLAPPED << VPTRSAN_RECORD_TRACE_BITS)));
    if (Event == VPTRSAN_EVENT_DESTROY_END)
      require(B.CreateIsNotNull(B.CreateAnd(B.CreateNot(Record), VPTRSAN_RECORD_OVERLAPPED)));
  }

  // Walks the stack, if the event needs one and no earlier event of this call has walked it. Only
  // the first event of a construction, and the first of a destruction, records a stack.
  void findCallers() {
    Value *Needs = B.CreateIsNull(Callers);
    if (Event != VPTRSAN_EVENT_CONSTRUCT)
      Needs = B.CreateAnd(B.CreateIsNull(B.CreateAnd(Record, VPTRSAN_RECORD_DYING)), Needs);
    BasicBlock *Known = B.GetInsertBlock(), *Walks = newBlock(), *Next = newBlock();
    B.CreateCondBr(Needs, Walks, Next);
    moveTo(Walks);
    Value *Walked = callByConvention(B, CallingConv::PreserveMost,
                                     RUNTIME_FUNCTION(M, __vptrsan_hash_callers), {});
    B.CreateBr(Next);
    moveTo(Next);
    PHINode *Either = B.CreatePHI(Word, 2);
    Either->addIncoming(Callers, Known);
    Either->addIncoming(Walked, Walks);
    Callers = Either;
  }

  Value *hashSite() {
    Value *Context = nullptr;
    if (Event == VPTRSAN_EVENT_CONSTRUCT_MORE) {
      Context = B.getInt64(0);
    } else if (Choice == InlineEvent::OnLocal) {
      Value *Frame = B.CreateIntrinsic(Intrinsic::frameaddress, B.getPtrTy(), B.getInt32(0));
      Context = mix(load(Frame, sizeof(void *)));
    } else {
      if (Choice != InlineEvent::QuietEnd)
        findCallers();
      Context = Callers;
    }
    Value *Hash = B.CreateXor(B.CreatePtrToInt(currentCode(B), Word), Context);
    Hash = B.CreateXor(Hash, load(threadLocalOf(B, "__vptrsan_thread_salt", Word), 0));
    Hash = B.CreateXor(Hash, load(Events, offsetof(vptrsan_events, seed)));
    // The runtime adds the vptr of an ending object. The address of the code and a vptr have the
    // same bits in common as many other such pairs, so they are not combined directly.
    Value *Vptr = Call.getArgOperand(1);
    if (Event == VPTRSAN_EVENT_DESTROY_END)
      return mix(Hash);
    return isa<Constant>(Vptr) ? Hash : mix(B.CreateXor(mix(Hash), B.CreatePtrToInt(Vptr, Word)));
  }

  void apply() {
    const bool Ends = Event == VPTRSAN_EVENT_DESTROY_END;
    Site = hashSite();
    Value *State = B.CreateAnd(Record, vptrsan_event_state_bits(Event));
    Value *Key = mix(B.CreateXor(Site, Ends ? B.CreateXor(State, load(Object, 0)) : State));
    Value *Entry = B.CreateGEP(ArrayType::get(B.getInt8Ty(), sizeof(vptrsan_cached_event)), Events,
                               B.CreateLShr(Key, 64 - VPTRSAN_EVENT_CACHE_BITS));
    Value *Keep = loadOnce(Entry, offsetof(vptrsan_cached_event, keep));
    Value *Set = loadOnce(Entry, offsetof(vptrsan_cached_event, set));
    require(B.CreateICmpEQ(B.CreateXor(B.CreateXor(Key, Keep), Set),
                           load(Entry, offsetof(vptrsan_cached_event, check))));

    Value *Changed = B.CreateOr(B.CreateAnd(Record, Keep), Set);
    // The other events keep the granule that the record has.
    if (Event == VPTRSAN_EVENT_CONSTRUCT || Event == VPTRSAN_EVENT_DESTROY_BEGIN)
      Changed = B.CreateOr(Changed, B.CreateShl(B.CreateAnd(Address, GranuleBits), GranuleShift));
    B.CreateStore(Changed, Place);
    constexpr uint8_t FlagsAfter[] = {VPTRSAN_SHADOW_VPTR, VPTRSAN_SHADOW_VPTR,
                                      VPTRSAN_SHADOW_FLAGS, 0};
    B.CreateStore(B.getInt8(FlagsAfter[Event]), Flags);
    // The store is volatile because link-time optimisation would take it for a dead one.
    if (Ends)
      B.CreateStore(M.getOrInsertGlobal("__vptrsan_tombstone", B.getInt8Ty()), Object, true);
    if (Choice == InlineEvent::OnLocal || Event != VPTRSAN_EVENT_CONSTRUCT)
      return;
    // Another thread may have finished the previous object's destructor, and written the tombstone,
    // since the vptr was stored. From now on, such a thread sees the live record.
    B.CreateStore(Call.getArgOperand(1), Object, true)->setAtomic(AtomicOrdering::Release);
    B.CreateIntrinsic(Intrinsic::prefetch, B.getPtrTy(),
                      {B.CreateConstGEP1_64(Word, Place, VPTRSAN_RECORDS_AHEAD), B.getInt32(1),
                       B.getInt32(3), B.getInt32(1)});
  }

  // Another thread may be replacing the entry, so the words that were checked must be those that
  // are used.
  Value *loadOnce(Value *Entry, uint64_t Offset) {
    return B.CreateLoad(Word, B.CreateConstGEP1_64(B.getInt8Ty(), Entry, Offset), true);
  }

  void callRuntime() {
    const bool Ends = Event == VPTRSAN_EVENT_DESTROY_END;
    Value *Operand = Call.getArgOperand(1);
    callByConvention(B, CallingConv::PreserveMost, RUNTIME_FUNCTION(M, __vptrsan_record_event),
                     {Object, Ends ? Operand : B.CreatePtrToInt(Operand, Word),
                      Ends ? ConstantPointerNull::get(B.getPtrTy()) : Call.getArgOperand(2),
                      SlowCallers, SlowSite, B.getInt32(Event)})
        ->setCannotMerge();
  }

  CallInst &Call;
  Module &M;
  IRBuilder<> B;
  IntegerType *Word;
  const vptrsan_event Event;
  const InlineEvent Choice;
  Value *Object, *Callers, *Events;
  Value *Site = B.getInt64(0), *Address = nullptr, *Flags = nullptr;
  BasicBlock *Slow = nullptr, *Done = nullptr;
  PHINode *Place = nullptr, *Record = nullptr;
  PHINode *SlowSite = nullptr, *SlowCallers = nullptr, *FinalCallers = nullptr;
};

} // namespace

void inlineEvents(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (inlineEventOf(I) != InlineEvent::None)
      Calls.push_back(cast<CallInst>(&I));
  // From the back, each event knows whether a later one uses its walk.
  for (CallInst *Call : reverse(Calls))
    EventInliner(*Call).run();
}

} // namespace vptrsan
