// GuardStack.cpp: moves the locals that FindLocals.cpp chose into frames with redzones.
#include "stack/GuardStack.h"
#include "emit/RuntimeCalls.h"
#include "emit/Tables.h"
#include "stack/EnterFrame.h"
#include "stack/PlanFrames.h"
#include "stack/TailCalls.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

namespace vptrsan {
namespace {

constexpr uint64_t MinAlignment = 16;
constexpr size_t MaxInlineFill = 64; // More equal shadow bytes than this are written by a call.

struct Placed {
  AllocaInst *Alloca;
  const Local *Variable; // Null for a dynamic alloca.
  uint64_t Offset, Size;
  uint64_t End; // The offset at which its redzone ends.
};

uint64_t sizeWithRedzone(uint64_t Size) {
  if (Size <= 16)
    return Size <= 4 ? 16 : 32;
  return alignTo(Size + (Size <= 128    ? 32
                         : Size <= 512  ? 64
                         : Size <= 4096 ? 128
                                        : 256),
                 MinAlignment);
}

// Emits the struct vptrsan_frame by which a report names the variables.
GlobalVariable *emitDescription(Function &F, ArrayRef<Placed> Variables, uint64_t Size) {
  SmallVector<uint32_t> Numbers = {static_cast<uint32_t>(Size),
                                   static_cast<uint32_t>(Variables.size())};
  std::string Strings;
  StringRef LastFile;
  for (const Placed &Variable : Variables) {
    const DILocalVariable *Source = sourceOf(*Variable.Alloca);
    const StringRef File = Source ? sys::path::filename(Source->getFilename()) : LastFile;
    StringRef Name = Source ? Source->getName() : Variable.Alloca->getName().split('.').first;
    if (!Source && Variable.Alloca->getName().contains(".tmp"))
      Name = "";
    Numbers.append({static_cast<uint32_t>(Variable.Offset), static_cast<uint32_t>(Variable.Size),
                    Source ? Source->getLine() : 0});
    Strings += Name.str() + '\0' + (File == LastFile ? "" : File.str()) + '\0';
    LastFile = File;
  }
  Constant *Contents =
      ConstantStruct::getAnon({ConstantDataArray::get(F.getContext(), Numbers),
                               ConstantDataArray::getString(F.getContext(), Strings, false)});
  GlobalVariable *Description = makeRecord(*F.getParent(), Contents->getType(), "frame");
  Description->setInitializer(Contents);
  Description->setComdat(F.getComdat());
  return Description;
}

void fillShadow(IRBuilder<> &B, Value *Shadow, Value *Byte, uint64_t Count) {
  Module &M = *B.GetInsertBlock()->getModule();
  B.CreateCall(RUNTIME_FUNCTION(M, __vptrsan_fill_shadow),
               {Shadow, B.CreateZExtOrTrunc(Byte, B.getInt32Ty()), B.getInt64(Count)});
}

// Copies bytes [Begin, End) of `Image` to the same place in `Shadow`.
void writeShadow(IRBuilder<> &B, Value *Shadow, ArrayRef<uint8_t> Image, size_t Begin, size_t End) {
  while (Begin < End) {
    Value *At = B.CreateConstGEP1_64(B.getInt8Ty(), Shadow, Begin);
    const ArrayRef<uint8_t> Rest = Image.slice(Begin, End - Begin);
    size_t Count = Rest.take_while([&](uint8_t Byte) { return Byte == Rest[0]; }).size();
    if (Count > MaxInlineFill) {
      fillShadow(B, At, B.getInt8(Rest[0]), Count);
    } else {
      Count = bit_floor(std::min<size_t>(Rest.size(), 8));
      uint64_t Word = 0;
      std::memcpy(&Word, Rest.data(), Count);
      B.CreateAlignedStore(B.getIntN(8 * Count, Word), At, Align(1));
    }
    Begin += Count;
  }
}

// Computes the variable's address anew in each block that uses it. If all addresses came from the
// start of the frame, each would need a register or a spill for the whole function. Unoptimised
// code is left alone, because the frame's own address would then take another stack slot.
void redirectUses(const Placed &Place, Value *Base) {
  if (Place.Alloca->getFunction()->hasOptNone())
    return;
  SmallDenseMap<BasicBlock *, Value *> InBlock;
  for (Use &U : make_early_inc_range(Place.Alloca->uses())) {
    auto *User = cast<Instruction>(U.getUser());
    BasicBlock *Block =
        isa<PHINode>(User) ? cast<PHINode>(User)->getIncomingBlock(U) : User->getParent();
    if (isa<Instruction>(Base) && cast<Instruction>(Base)->getParent() == Block)
      continue;
    Value *&Address = InBlock[Block];
    if (!Address) {
      IRBuilder<> B(Block, Block->getFirstInsertionPt());
      Address = B.CreateConstGEP1_64(B.getInt8Ty(), Base, Place.Offset);
    }
    U.set(Address);
  }
}

class Frame {
public:
  Frame(Function &F, SmallVector<const Local *> Variables) : F(F) {
    // The most aligned come first. Next are those that may be pointed to after the return: later
    // calls are the least likely to reach the lowest addresses of the frame.
    const auto Rank = [](const Local *V) {
      return std::tuple(~std::max(V->Alloca->getAlign().value(), MinAlignment), !V->MayOutlive, V);
    };
    sort(Variables, [&](const Local *A, const Local *B) { return Rank(A) < Rank(B); });
    for (const Local *Variable : Variables) {
      Alignment = std::max(Alignment, Variable->Alloca->getAlign());
      MayOutlive |= Variable->MayOutlive;
      const uint64_t Offset = alignTo(Size, Variable->Alloca->getAlign());
      Size = Offset + sizeWithRedzone(Variable->Size);
      Places.push_back({Variable->Alloca, Variable, Offset, Variable->Size, Size});
    }
    Size = alignTo(Size, VPTRSAN_FRAME_UNIT);
    drawShadow();
  }

  void emit(BasicBlock &Start, ArrayRef<Instruction *> Ends) {
    Module &M = *F.getParent();
    BasicBlock &Entry = F.getEntryBlock();
    IRBuilder<> B(&Entry, Entry.begin());
    AllocaInst *Block = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Size));
    Block->setAlignment(Alignment);
    B.SetInsertPoint(Start.getFirstNonPHIOrDbgOrAlloca());
    // In the entry block this code has no location, so that debuggers count it as the prologue. In
    // a later block it gets the function's own line, so that the call's return address names this
    // function and not one that was inlined.
    DISubprogram *Source = &Start == &Entry ? nullptr : F.getSubprogram();
    B.SetCurrentDebugLocation(Source ? DILocation::get(F.getContext(), Source->getLine(), 0, Source)
                                     : nullptr);
    Value *Base = enterFrame(B, {emitDescription(F, Places, Size), Block, Size, MayOutlive});
    Value *Shadow = shadowOf(B, B.CreatePtrToInt(Base, B.getInt64Ty()));
    writeShadow(B, Shadow, OutOfScope, 0, OutOfScope.size());

    DIBuilder Debug(M, /*AllowUnresolved=*/false);
    for (const Placed &Place : Places) {
      replaceDbgDeclare(Place.Alloca, Block, Debug, DIExpression::DerefBefore,
                        static_cast<int>(Place.Offset));
      emitScopes(Place, Shadow);
      redirectUses(Place, Base);
      Place.Alloca->replaceAllUsesWith(B.CreateConstGEP1_64(B.getInt8Ty(), Base, Place.Offset));
    }
    SSAUpdater IfBegun;
    IfBegun.Initialize(Base->getType(), "");
    IfBegun.AddAvailableValue(&Entry, ConstantPointerNull::get(B.getPtrTy()));
    IfBegun.AddAvailableValue(B.GetInsertBlock(), Base);
    SmallVector<std::pair<Instruction *, Value *>> Exits;
    for (Instruction *Exit : Ends)
      Exits.emplace_back(Exit, IfBegun.GetValueAtEndOfBlock(Exit->getParent()));
    for (auto [Exit, Begun] : Exits) {
      if (isa<Constant>(Begun))
        continue;
      B.SetInsertPoint(Exit);
      if (Begun != Base)
        B.SetInsertPoint(
            SplitBlockAndInsertIfThen(B.CreateIsNotNull(Begun), Exit->getIterator(), false));
      emitExit(B, MayOutlive ? Begun : Block);
    }
    for (const Placed &Place : Places)
      Place.Alloca->eraseFromParent();
  }

private:
  void drawShadow() {
    InScope.assign(Size / VPTRSAN_GRANULE, VPTRSAN_SHADOW_FRAME_REDZONE);
    std::fill_n(InScope.begin(), VPTRSAN_FRAME_HEADER_SIZE / VPTRSAN_GRANULE,
                VPTRSAN_SHADOW_FRAME_HEADER);
    OutOfScope = InScope;
    for (const Placed &Place : Places)
      for (uint64_t Done = 0; Done < Place.Size; Done += VPTRSAN_GRANULE) {
        const uint64_t At = (Place.Offset + Done) / VPTRSAN_GRANULE;
        InScope[At] = Place.Size - Done < VPTRSAN_GRANULE ? Place.Size - Done : 0;
        OutOfScope[At] =
            Place.Variable->Scopes.empty() ? InScope[At] : uint8_t{VPTRSAN_SHADOW_FRAME_SCOPE};
      }
  }

  void emitScopes(const Placed &Place, Value *Shadow) {
    const size_t Begin = Place.Offset / VPTRSAN_GRANULE;
    const size_t Granules = divideCeil(Place.Size, VPTRSAN_GRANULE);
    // Round the range up into the redzone, because fewer and wider stores then cover it.
    const size_t End = std::min<size_t>(Begin + alignTo(Granules, Granules > 2 ? 4 : 1),
                                        Place.End / VPTRSAN_GRANULE);
    for (IntrinsicInst *Marker : Place.Variable->Scopes) {
      const bool Starts = Marker->getIntrinsicID() == Intrinsic::lifetime_start;
      const Instruction *Next = Marker;
      while (Next->isLifetimeStartOrEnd())
        Next = Next->getNextNode();
      if (!Starts && isa<ReturnInst, ResumeInst>(Next))
        continue;
      IRBuilder<> B(Marker);
      writeShadow(B, Shadow, Starts ? InScope : OutOfScope, Begin, End);
    }
  }

  // Emits the code that ends the frame. If a pointer to it may remain, the frame is poisoned as
  // returned. Otherwise its shadow is cleared, so that it slows no later access.
  void emitExit(IRBuilder<> &B, Value *Base) const {
    constexpr uint64_t Returned = VPTRSAN_SHADOW_FRAME_RETURNED * (UINT64_MAX / 0xff);
    // The store is volatile because link-time optimisation would take it for a dead one.
    B.CreateStore(B.getInt64(0),
                  B.CreateConstGEP1_64(B.getInt8Ty(), Base, VPTRSAN_FRAME_OWNER_OFFSET), true);
    Value *Shadow = shadowOf(B, B.CreatePtrToInt(Base, B.getInt64Ty()));
    Value *Word = B.getInt64(MayOutlive ? Returned : 0);
    if (InScope.size() > 2 * MaxInlineFill)
      return fillShadow(B, Shadow, Word, InScope.size());
    for (size_t At = 0; At < InScope.size(); At += sizeof Returned)
      B.CreateAlignedStore(Word, B.CreateConstGEP1_64(B.getInt8Ty(), Shadow, At), Align(1));
  }

  Function &F;
  SmallVector<Placed> Places;
  SmallVector<uint8_t, 64> InScope, OutOfScope;
  uint64_t Size = VPTRSAN_FRAME_HEADER_SIZE;
  Align Alignment{MinAlignment};
  bool MayOutlive = false;
};

void guardDynamic(AllocaInst &Alloca) {
  constexpr uint64_t Unit = VPTRSAN_FRAME_HEADER_SIZE;
  Function &F = *Alloca.getFunction();
  IRBuilder<> B(&Alloca);
  const Align Alignment = std::max(Alloca.getAlign(), Align(Unit));
  Value *Size =
      B.CreateMul(B.CreateZExtOrTrunc(Alloca.getArraySize(), B.getInt64Ty()),
                  B.getInt64(dataLayoutOf(F).getTypeAllocSize(Alloca.getAllocatedType())));
  Value *Total =
      B.CreateAdd(B.CreateAnd(Size, ~(Unit - 1)), B.getInt64(2 * Unit + Alignment.value()));
  AllocaInst *Block = B.CreateAlloca(B.getInt8Ty(), Total);
  Block->setAlignment(Alignment);
  Value *Variable = B.CreateConstGEP1_64(B.getInt8Ty(), Block, Alignment.value());
  B.CreateCall(RUNTIME_FUNCTION(*F.getParent(), __vptrsan_enter_alloca),
               {emitDescription(F, Placed{&Alloca, nullptr, Unit, 0, 0}, 0), Variable, Size});
  Alloca.replaceAllUsesWith(Variable);
  Alloca.eraseFromParent();
}

void guardDynamics(Function &F, ArrayRef<AllocaInst *> Allocas, ArrayRef<Instruction *> Exits) {
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *AtEntry = B.CreateStackSave();
  SmallVector<std::pair<Instruction *, Value *>> Releases;
  for (Instruction *Exit : Exits)
    Releases.emplace_back(Exit, AtEntry);
  for (Instruction &I : instructions(F))
    if (auto *Restore = dyn_cast<IntrinsicInst>(&I);
        Restore && Restore->getIntrinsicID() == Intrinsic::stackrestore)
      Releases.emplace_back(Restore, Restore->getArgOperand(0));
  for (auto [Before, Top] : Releases) {
    B.SetInsertPoint(Before);
    B.CreateCall(
        RUNTIME_FUNCTION(*F.getParent(), __vptrsan_leave_allocas),
        {B.CreateStackSave(), Top, B.getInt32(Top == AtEntry ? VPTRSAN_SHADOW_FRAME_RETURNED : 0)});
  }
  for (AllocaInst *Alloca : Allocas)
    guardDynamic(*Alloca);
}

} // namespace

void guardStack(Function &F, const Locals &Variables) {
  if (Variables.Guarded.empty() && Variables.Dynamic.empty())
    return;
  const SmallVector<Instruction *> Exits = isolateExits(F);
  const SmallVector<FramePlan> Plans = planFrames(F, Variables);
  if (!Variables.Dynamic.empty())
    guardDynamics(F, Variables.Dynamic, Exits);
  for (const FramePlan &Plan : Plans)
    Frame(F, Plan.Variables).emit(*Plan.Start, Exits);
  for (IntrinsicInst *Marker : Variables.Lifetimes)
    Marker->eraseFromParent();
}

} // namespace vptrsan
