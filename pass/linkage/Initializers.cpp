// Initializers.cpp: tells the runtime when the dynamic initializer of a global variable begins.
#include "linkage/Initializers.h"
#include "Options.h"
#include "cxxabi/Itanium.h"
#include "emit/RuntimeCalls.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"

namespace vptrsan {
namespace {

constexpr StringLiteral FlagsKind = "vptrsan.global";
constexpr StringLiteral CxxMark = "vptrsan.cxx";

// Returns the flags of each annotated variable. The program's own annotations stay.
MapVector<GlobalVariable *, unsigned> takeAnnotations(Module &M) {
  MapVector<GlobalVariable *, unsigned> Found;
  GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
  if (!List)
    return Found;
  SmallVector<Constant *> Kept;
  for (Value *Entry : List->getInitializer()->operand_values()) {
    const auto *Fields = cast<Constant>(Entry);
    auto *Variable = dyn_cast<GlobalVariable>(Fields->getOperand(0));
    StringRef Text;
    if (!getConstantStringInfo(Fields->getOperand(1), Text) || !Text.consume_front(tag::Global))
      Kept.push_back(cast<Constant>(Entry));
    else if (Variable)
      Text.getAsInteger(10, Found[Variable]);
  }
  if (!Kept.empty()) {
    ArrayType *Shorter = ArrayType::get(Kept[0]->getType(), Kept.size());
    auto *Rest = new GlobalVariable(M, Shorter, false, List->getLinkage(),
                                    ConstantArray::get(Shorter, Kept));
    Rest->setSection(List->getSection());
    Rest->takeName(List);
  }
  List->eraseFromParent();
  return Found;
}

using Functions = SmallSetVector<Function *, 2>;

// These are the initializers that mention a variable, and those that call a constructor on it.
struct Mentions {
  Functions All, Constructions;
};

DenseMap<const Value *, Mentions> findMentions(Module &M) {
  DenseMap<const Value *, Mentions> Found;
  for (Function &F : M) {
    if (!isGlobalInitializer(F))
      continue;
    for (const Instruction &I : instructions(F)) {
      for (const Value *Operand : I.operand_values()) {
        const Value *Variable =
            Operand->getType()->isPointerTy() ? getUnderlyingObject(Operand) : nullptr;
        if (isa_and_nonnull<GlobalVariable>(Variable))
          Found[Variable].All.insert(&F);
      }
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call && !Call->arg_empty() ? Call->getCalledFunction() : nullptr;
      if (Callee && isa<GlobalVariable>(Call->getArgOperand(0)) &&
          constructorOrDestructorNamed(Callee->getName()))
        Found[Call->getArgOperand(0)].Constructions.insert(&F);
    }
  }
  return Found;
}

// Returns the functions that may be the variable's initializer. The variable counts as initialized
// from the first of them that runs.
Functions candidatesFor(const GlobalVariable &G, Mentions Where) {
  if (!G.hasComdat())
    return Where.Constructions.empty() ? Where.All : Where.Constructions;
  Where.All.remove_if([&](const Function *F) { return F->getComdat() != G.getComdat(); });
  return Where.All;
}

void announce(Function &Initializer, GlobalVariable &G, GlobalVariable &File) {
  Module &M = *G.getParent();
  IRBuilder<> B(&*Initializer.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  B.CreateCall(RUNTIME_FUNCTION(M, __vptrsan_begin_initializer),
               {&G, B.getInt64(M.getDataLayout().getTypeAllocSize(G.getValueType())), &File});
  for (BasicBlock &Block : Initializer)
    if (isa<ReturnInst>(Block.getTerminator()))
      IRBuilder<>(Block.getTerminator()).CreateCall(RUNTIME_FUNCTION(M, __vptrsan_end_initializer));
}

// Under -fvptrsan-asan-compat, clang has applied AddressSanitizer's own ignore list.
bool isExemptFromOrder(const GlobalVariable &G) {
  return (imitatesAsan() && !(G.hasSanitizerMetadata() && G.getSanitizerMetadata().IsDynInit)) ||
         isIgnored("global", G, "init") ||
         isIgnored("src", G.getParent()->getSourceFileName(), "init");
}

} // namespace

void announceInitializers(Module &M, ClassInfo &Info) {
  const MapVector<GlobalVariable *, unsigned> Annotated = takeAnnotations(M);
  if (!isFullMode())
    return;
  if (Info.IsCxx || any_of(M, isGlobalInitializer))
    M.getOrInsertNamedMetadata(CxxMark)->addOperand(MDNode::get(M.getContext(), {}));
  DenseMap<const Value *, Mentions> Mentioned = findMentions(M);
  GlobalVariable *FirstVariable = nullptr; // Its address stands for the file.
  for (auto [Variable, Flags] : Annotated) {
    if (isExemptFromOrder(*Variable))
      Flags &= VPTRSAN_GLOBAL_IS_BUILT_ONCE;
    // The guard variable sees to it that an inline variable or a template's is built only once.
    if (Variable->isWeakForLinker())
      Flags &= guardVariableOf(*Variable) ? ~VPTRSAN_GLOBAL_IS_BUILT_ONCE : 0;
    const Functions Candidates = candidatesFor(*Variable, Mentioned.lookup(Variable));
    if (Candidates.empty())
      continue;
    Constant *Number = ConstantInt::get(Type::getInt32Ty(M.getContext()), Flags);
    Variable->setMetadata(FlagsKind, MDNode::get(M.getContext(), ConstantAsMetadata::get(Number)));
    if (!(Flags & VPTRSAN_GLOBAL_IS_DYNAMIC))
      continue;
    FirstVariable = FirstVariable ? FirstVariable : Variable;
    for (Function *Initializer : Candidates)
      announce(*Initializer, *Variable, *FirstVariable);
  }
}

unsigned initializerFlagsOf(const GlobalVariable &G) {
  const MDNode *Node = G.getMetadata(FlagsKind);
  return Node ? mdconst::extract<ConstantInt>(Node->getOperand(0))->getZExtValue() : 0;
}

bool mayAwaitInitializer(const GlobalVariable &G) {
  if (G.isThreadLocal() || G.hasSection() || !G.getParent()->getNamedMetadata(CxxMark))
    return false;
  return G.isDeclaration() ? !isAbiData(G) && !G.getName().starts_with("__")
                           : initializerFlagsOf(G) & VPTRSAN_GLOBAL_IS_DYNAMIC;
}

} // namespace vptrsan
