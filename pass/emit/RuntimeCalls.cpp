// RuntimeCalls.cpp: declares the runtime's functions in a module, and emits calls to them.
#include "emit/RuntimeCalls.h"
#include "Options.h"
#include "cxxabi/Itanium.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vptrsan {
namespace {

constexpr StringLiteral CheckMarkerName = "__vptrsan_check";
constexpr StringLiteral UnmarkMarkerName = "__vptrsan_unmark_if_marked";
constexpr StringLiteral CallMarkerName = "__vptrsan_check_call_if_marked";
constexpr StringLiteral DowncastMarkerName = "__vptrsan_downcast";
constexpr StringLiteral IndexMarkerName = "__vptrsan_check_index";
constexpr StringLiteral CheckedAttribute = "vptrsan.checked";
constexpr StringLiteral ExemptKind = "vptrsan.exempt";
constexpr StringLiteral CarriesKind = "vptrsan.carries";
using CheckMarker = void (*)(const void *, const void *, const vptrsan_site *, uint64_t);

Function *declareByKind(Module &M, Marker Kind) {
  switch (Kind) {
  case Marker::Construct:
    return RUNTIME_FUNCTION(M, __vptrsan_construct);
  case Marker::ConstructMore:
    return RUNTIME_FUNCTION(M, __vptrsan_construct_more);
  case Marker::DestroyBegin:
    return RUNTIME_FUNCTION(M, __vptrsan_destroy_begin);
  case Marker::DestroyEnd:
    return RUNTIME_FUNCTION(M, __vptrsan_destroy_end);
  case Marker::Release:
    return RUNTIME_FUNCTION(M, __vptrsan_release);
  case Marker::Place:
    return RUNTIME_FUNCTION(M, __vptrsan_place);
  case Marker::MarkDestroyed:
    return RUNTIME_FUNCTION(M, __vptrsan_mark_destroyed);
  case Marker::DestructionBegins:
    return RUNTIME_FUNCTION(M, __vptrsan_destruction_begins);
  case Marker::AmendMark:
    return RUNTIME_FUNCTION(M, __vptrsan_amend_mark);
  case Marker::Unmark:
    return declareRuntime(M, UnmarkMarkerName,
                          irType(M.getContext(), decltype (&__vptrsan_unmark)()));
  case Marker::CheckCall:
    return declareRuntime(M, CallMarkerName,
                          irType(M.getContext(), decltype (&__vptrsan_check_call)()));
  case Marker::Downcast:
    return declareRuntime(M, DowncastMarkerName, irType(M.getContext(), CheckMarker()));
  case Marker::CheckIndex: {
    IRBuilder<> B(M.getContext());
    return declareRuntime(
        M, IndexMarkerName,
        FunctionType::get(B.getVoidTy(),
                          {B.getInt1Ty(), B.getPtrTy(), B.getPtrTy(), B.getInt64Ty()}, false));
  }
  default:
    return declareRuntime(M, CheckMarkerName, irType(M.getContext(), CheckMarker()));
  }
}

bool isForAArch64(const Module &M) { return Triple(M.getTargetTriple()).isAArch64(); }

// Returns the value through which to call `Callee` so that the call avoids the PLT. The large code
// model ignores NonLazyBind, and so does some code for AArch64. There the address is loaded from
// writable data, which never points to a PLT entry.
Value *boundAtLoad(IRBuilder<> &B, Function &Callee) {
  Module &M = *Callee.getParent();
  if (M.getCodeModel() != CodeModel::Large && !isForAArch64(M))
    return &Callee;
  const std::string Name = (Callee.getName() + ".address").str();
  GlobalVariable *Address = M.getNamedGlobal(Name);
  if (!Address) {
    Address = new GlobalVariable(M, B.getPtrTy(), /*isConstant=*/false, GlobalValue::PrivateLinkage,
                                 &Callee, Name);
    // This keeps link-time optimisation from folding the load into a direct call.
    Address->setExternallyInitialized(true);
  }
  return B.CreateLoad(B.getPtrTy(), Address);
}

} // namespace

Function *declareRuntime(Module &M, const Twine &Name, FunctionType *Type) {
  auto *F = cast<Function>(M.getOrInsertFunction(Name.str(), Type).getCallee());
  F->setDoesNotThrow();
  // Avoid the dynamic linker's lazy binding. It would clobber registers that the slow paths must
  // keep, and it does not work yet while an ifunc resolver runs.
  F->addFnAttr(Attribute::NonLazyBind);
  return F;
}

bool isRuntimeFunction(const Function &F) {
  return F.getName().starts_with("__vptrsan_") || F.getName().starts_with("vptrsan_") ||
         F.getName().starts_with("__asan_");
}

void bindReplacementsEagerly(Module &M) {
  SmallVector<const char *> Names = {"malloc", "calloc", "realloc", "free",   "memcmp",
                                     "bcmp",   "memchr", "strlen",  "strcmp", "strncmp"};
  append_range(Names, commonOperatorSymbols());
  for (const char *Name : Names)
    if (Function *F = M.getFunction(Name); F && F->isDeclaration())
      F->addFnAttr(Attribute::NonLazyBind);
}

CallInst *callByConvention(IRBuilder<> &B, CallingConv::ID Convention, Function *Callee,
                           ArrayRef<Value *> Arguments) {
  Callee->setCallingConv(Convention);
  CallInst *Call = B.CreateCall(Callee->getFunctionType(), boundAtLoad(B, *Callee), Arguments);
  Call->setCallingConv(Convention);
  // A recorded stack starts at the caller, so link-time optimisation must not drop its frame.
  Call->setTailCallKind(CallInst::TCK_NoTail);
  return Call;
}

void callSlowPath(IRBuilder<> &B, Function *Callee, ArrayRef<Value *> Arguments) {
  // The calls must not be merged, because a merged call loses its source line.
  callByConvention(B, CallingConv::PreserveAll, Callee, Arguments)->setCannotMerge();
}

Instruction *emitColdBlock(IRBuilder<> &B, Value *Condition) {
  const DebugLoc Location = B.getCurrentDebugLocation();
  const BasicBlock::iterator Next = B.GetInsertPoint();
  Instruction *End =
      SplitBlockAndInsertIfThen(Condition, Next, false, weightsFor(B.getContext(), false));
  B.SetInsertPoint(End);
  B.SetCurrentDebugLocation(Location);
  return End;
}

Value *threadLocalOf(IRBuilder<> &B, StringRef Name, Type *Variable) {
  auto *Global =
      cast<GlobalVariable>(B.GetInsertBlock()->getModule()->getOrInsertGlobal(Name, Variable));
  Global->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
  return B.CreateThreadLocalAddress(Global);
}

// The function's own address would not do, because link-time optimisation may yet inline it.
Value *currentCode(IRBuilder<> &B) {
  // The bytes are `lea 0(%rip), %rax`, in a form that both of the assembler's syntaxes accept.
  const auto [Code, Result] =
      isForAArch64(*B.GetInsertBlock()->getModule())
          ? std::pair<StringRef, StringRef>("adr $0, .+4", "=r")
          : std::pair<StringRef, StringRef>(".byte 0x48, 0x8d, 0x05, 0, 0, 0, 0", "={rax}");
  CallInst *Call = B.CreateCall(InlineAsm::get(FunctionType::get(B.getPtrTy(), false), Code, Result,
                                               /*hasSideEffects=*/true));
  Call->setDoesNotThrow();
  return Call;
}

Value *shadowOfAny(IRBuilder<> &B, Value *Pointer) {
  const uint64_t AddressMask =
      maskTrailingOnes<uint64_t>(isForAArch64(*B.GetInsertBlock()->getModule()) ? 48 : 47);
  return shadowOf(B, B.CreateAnd(B.CreatePtrToInt(Pointer, B.getInt64Ty()), AddressMask));
}

Value *shadowOf(IRBuilder<> &B, Value *Address, int64_t Granules) {
  Value *Scaled = B.CreateLShr(Address, VPTRSAN_SHADOW_SCALE);
  return B.CreateIntToPtr(B.CreateAdd(Scaled, B.getInt64(VPTRSAN_SHADOW_OFFSET + Granules)),
                          B.getPtrTy());
}

Value *flagsOf(IRBuilder<> &B, Value *Address) {
  if (isFullMode())
    return shadowOf(B, Address);
  Value *Checks =
      B.GetInsertBlock()->getModule()->getOrInsertGlobal("__vptrsan_checks", B.getInt8Ty());
  const auto Field = [&](size_t Offset) {
    return B.CreateLoad(B.getInt64Ty(), B.CreateConstGEP1_64(B.getInt8Ty(), Checks, Offset));
  };
  Value *Granule = B.CreateLShr(Address, VPTRSAN_SHADOW_SCALE);
  Value *Index = B.CreateAnd(Granule, Field(offsetof(vptrsan_checks, mask)));
  return B.CreatePtrAdd(Checks, B.CreateAdd(Index, Field(offsetof(vptrsan_checks, offset))));
}

Instruction *instructionAfter(CallBase &Call) {
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  if (!Invoke)
    return Call.isMustTailCall() ? nullptr : Call.getNextNode();
  BasicBlock *Next = Invoke->getNormalDest();
  if (!Next->getSinglePredecessor())
    Next = SplitEdge(Invoke->getParent(), Next);
  return &*Next->getFirstInsertionPt();
}

void locateAt(IRBuilder<> &B, const Instruction &I) {
  constexpr int Reach = 16;
  const Instruction *Near = &I;
  for (int Step = 0; Near && Step < Reach; ++Step, Near = Near->getNextNode())
    if (Near->getDebugLoc() && Near->getDebugLoc().getLine())
      return B.SetCurrentDebugLocation(Near->getDebugLoc());
  B.SetCurrentDebugLocation(I.getDebugLoc());
}

Function *declareMarker(Module &M, Marker Kind) {
  Function *F = declareByKind(M, Kind);
  // These markers are declared to write the object. That keeps the optimiser from moving an access
  // across them, or from replacing a load with a value from before them.
  const bool Writes = is_contained(
      {Marker::DestroyEnd, Marker::Release, Marker::MarkDestroyed, Marker::AmendMark}, Kind);
  F->setMemoryEffects(MemoryEffects::inaccessibleMemOnly() |
                      MemoryEffects::argMemOnly(Writes ? ModRefInfo::ModRef : ModRefInfo::Ref));
  F->addFnAttr(Attribute::NoFree);
  F->addFnAttr(Attribute::NoSync);
  F->addFnAttr(Attribute::NoCallback);
  F->addFnAttr(Attribute::NoMerge);
  if (!is_contained({Marker::Check, Marker::CheckCall, Marker::CheckIndex}, Kind))
    F->addFnAttr(Attribute::WillReturn);
  setDoesNotCapture(*F, Kind == Marker::CheckIndex ? IndexedArray : 0);
  return F;
}

CallInst *emitMarker(IRBuilder<> &B, Marker Kind, ArrayRef<Value *> Arguments) {
  SmallVector<Value *, 4> Operands(Arguments);
  if (walksStack(Kind))
    Operands.push_back(B.getInt64(0));
  CallInst *Call = B.CreateCall(declareMarker(*B.GetInsertBlock()->getModule(), Kind), Operands);
  exemptFromInlineCost(*Call);
  return Call;
}

void exemptFromInlineCost(CallInst &Call) {
  Call.addFnAttr(Attribute::get(Call.getContext(), "call-inline-cost", "0"));
}

Marker markerOf(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->getName().starts_with("__vptrsan_"))
    return Marker::None;
  return StringSwitch<Marker>(Callee->getName())
      .Case(CheckMarkerName, Marker::Check)
      .Case("__vptrsan_construct", Marker::Construct)
      .Case("__vptrsan_construct_more", Marker::ConstructMore)
      .Case("__vptrsan_destroy_begin", Marker::DestroyBegin)
      .Case("__vptrsan_destroy_end", Marker::DestroyEnd)
      .Case("__vptrsan_release", Marker::Release)
      .Case("__vptrsan_place", Marker::Place)
      .Case("__vptrsan_mark_destroyed", Marker::MarkDestroyed)
      .Case("__vptrsan_destruction_begins", Marker::DestructionBegins)
      .Case("__vptrsan_amend_mark", Marker::AmendMark)
      .Case(UnmarkMarkerName, Marker::Unmark)
      .Case(CallMarkerName, Marker::CheckCall)
      .Case(DowncastMarkerName, Marker::Downcast)
      .Case(IndexMarkerName, Marker::CheckIndex)
      .Default(Marker::None);
}

void markChecked(Function &F) { F.addFnAttr(CheckedAttribute); }

bool isChecked(const Function &F) { return F.hasFnAttribute(CheckedAttribute); }

void exemptAccess(Instruction &I) { I.setMetadata(ExemptKind, MDNode::get(I.getContext(), {})); }

bool isExemptAccess(const Instruction &I) {
  return I.hasMetadataOtherThanDebugLoc() &&
         (I.hasMetadata(LLVMContext::MD_nosanitize) || I.hasMetadata(ExemptKind));
}

void markCarrying(Instruction &I) { I.setMetadata(CarriesKind, MDNode::get(I.getContext(), {})); }

bool isCarrying(const Instruction &I) { return checksRecycled() && I.hasMetadata(CarriesKind); }

} // namespace vptrsan
