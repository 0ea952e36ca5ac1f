// Initializers.cpp: tells the runtime when the dynamic initializer of a global variable begins.
#include "linkage/Initializers.h"
#include "Options.h"
#include "emit/RuntimeCalls.h"
#include "llvm/ADT/MapVector.h"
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

// The function that initializes a variable always mentions it. An earlier one may too, and the
// variable then counts as initialized from there on, unless a constructor call shows the right one.
struct Mentions {
  Function *First = nullptr, *Construction = nullptr;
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
        if (isa_and_nonnull<GlobalVariable>(Variable) && !Found[Variable].First)
          Found[Variable].First = &F;
      }
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call && !Call->arg_empty() ? Call->getCalledFunction() : nullptr;
      if (Callee && isa<GlobalVariable>(Call->getArgOperand(0)) &&
          !Found[Call->getArgOperand(0)].Construction &&
          constructorOrDestructorNamed(Callee->getName()))
        Found[Call->getArgOperand(0)].Construction = &F;
    }
  }
  return Found;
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
    const Mentions Where = Mentioned.lookup(Variable);
    Function *Initializer = Where.Construction ? Where.Construction : Where.First;
    if (!Initializer)
      continue;
    IRBuilder<> B(&*Initializer->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Variable->setMetadata(FlagsKind,
                          MDNode::get(M.getContext(), ConstantAsMetadata::get(B.getInt32(Flags))));
    if (!(Flags & VPTRSAN_GLOBAL_IS_DYNAMIC))
      continue;
    FirstVariable = FirstVariable ? FirstVariable : Variable;
    B.CreateCall(RUNTIME_FUNCTION(M, __vptrsan_begin_initializer),
                 {Variable,
                  B.getInt64(M.getDataLayout().getTypeAllocSize(Variable->getValueType())),
                  FirstVariable});
    for (BasicBlock &Block : *Initializer)
      if (isa<ReturnInst>(Block.getTerminator()))
        IRBuilder<>(Block.getTerminator())
            .CreateCall(RUNTIME_FUNCTION(M, __vptrsan_end_initializer));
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
