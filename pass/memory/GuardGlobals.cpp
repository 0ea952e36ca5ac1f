// GuardGlobals.cpp: puts a redzone after each global variable and string literal.
#include "memory/GuardGlobals.h"
#include "Options.h"
#include "cxxabi/Itanium.h"
#include "emit/Tables.h"
#include "linkage/Initializers.h"
#include "vptrsan/abi.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace vptrsan {
namespace {

constexpr uint64_t MinRedzone = 32, MaxRedzone = 1 << 16;

bool isLiteral(const GlobalVariable &G) {
  return G.hasPrivateLinkage() &&
         any_of(ArrayRef<StringRef>{".str", "__func__.", "__FUNCTION__.", "__PRETTY_FUNCTION__."},
                [&](StringRef Prefix) { return G.getName().starts_with(Prefix); });
}

// Returns whether this is a local array's initializer. The optimiser uses it in place of the local
// if that is never written.
bool isLocalConstant(const GlobalVariable &G) {
  return G.hasPrivateLinkage() && G.getName().starts_with("__const.");
}

bool isCompilersOwn(const GlobalVariable &G) {
  const StringRef Name = G.getName();
  // Any other private variable is a compiler's table, which no pointer of the program reaches.
  return (G.hasPrivateLinkage() && !isLiteral(G) && !isLocalConstant(G)) || isRecord(G) ||
         Name.starts_with("llvm.") || Name.starts_with("__llvm") || Name.starts_with("__prof") ||
         Name.starts_with("__sancov") || Name.starts_with("__afl") || isAbiData(G);
}

// A library has little room for thread-local variables in the loader's static block, and elsewhere
// a thread gets its copy only at the first use.
bool canGuardForEachThread(const GlobalVariable &G) {
  const Module &M = *G.getParent();
  return G.getValueType()->isAggregateType() && G.isStrongDefinitionForLinker() && !G.hasComdat() &&
         (M.getPICLevel() == PICLevel::NotPIC || M.getPIELevel() != PIELevel::Default);
}

bool canGuard(const GlobalVariable &G) {
  // The linker may keep another file's copy of an inline variable, which has no redzone. It then
  // drops the variable's entry too, because that is in the same COMDAT group.
  const bool HasOwnCopy =
      G.hasComdat() ? G.getComdat()->getSelectionKind() == Comdat::Any
                    : G.hasLocalLinkage() || G.hasExternalLinkage() || G.hasWeakAnyLinkage();
  // A named section must have no gaps, because programs walk it as an array.
  return !G.isDeclarationForLinker() && HasOwnCopy && !G.hasSection() && !G.hasImplicitSection() &&
         (!G.isThreadLocal() || canGuardForEachThread(G)) && G.getAddressSpace() == 0 &&
         G.getValueType()->isSized() && dataLayoutOf(G).getTypeAllocSize(G.getValueType()) &&
         !isCompilersOwn(G) && !(G.hasSanitizerMetadata() && G.getSanitizerMetadata().NoAddress) &&
         !isIgnored("global", G) && !isIgnored("src", G.getParent()->getSourceFileName());
}

// Returns the text by which a report names the variable. A file has many literals, so they all
// share one text.
std::string describe(const GlobalVariable &G) {
  const std::string &File = G.getParent()->getSourceFileName();
  if (isLiteral(G))
    return "string literal in " + File;
  SmallVector<DIGlobalVariableExpression *, 1> Sources;
  G.getDebugInfo(Sources);
  const DIGlobalVariable *Source = Sources.empty() ? nullptr : Sources[0]->getVariable();
  StringRef Name = G.getName();
  const std::string Plain = Name.consume_front("__const.")
                                ? Name.split('.').second.split('.').first.str()
                                : demangle(Name);
  return (G.isThreadLocal() ? "thread-local variable '" : "global variable '") + Plain +
         "', defined in " +
         (Source ? (Source->getFilename() + ":" + Twine(Source->getLine())).str() : File);
}

GlobalVariable *emitText(Module &M, StringRef Text) {
  Constant *Contents = ConstantDataArray::getString(M.getContext(), Text);
  GlobalVariable *Record = makeRecord(M, Contents->getType(), "global");
  Record->setInitializer(Contents);
  return Record;
}

// Returns a function that gives the address of the calling thread's copy of the variable.
Function *emitLocator(GlobalVariable &G) {
  IRBuilder<> B(G.getContext());
  Function *Locator = makeHelper(*G.getParent(), FunctionType::get(B.getPtrTy(), false), "locate");
  B.SetInsertPoint(&Locator->getEntryBlock());
  B.CreateRet(B.CreateThreadLocalAddress(&G));
  return Locator;
}

// Returns a pointer to the copy of `G` that the loader has chosen.
GlobalVariable *emitPointerTo(GlobalVariable &G, const Twine &Name) {
  GlobalVariable *Pointer = makeRecord(*G.getParent(), G.getType(), Name);
  Pointer->setInitializer(&G);
  Pointer->setComdat(G.getComdat());
  return Pointer;
}

// Inline variables are meant to be merged, and a weak one to be replaced.
GlobalVariable *emitBinding(GlobalVariable &G) {
  return G.isDSOLocal() || !G.hasExternalLinkage() || G.isThreadLocal()
             ? nullptr
             : emitPointerTo(G, "binding");
}

GlobalVariable *emitPointerToGuard(const GlobalVariable &G) {
  GlobalVariable *Guard = initializerFlagsOf(G) ? guardVariableOf(G) : nullptr;
  return Guard ? emitPointerTo(*Guard, "guard") : nullptr;
}

class GlobalGuarder {
public:
  GlobalGuarder(Module &M, TableWriter &Tables) : M(M), Tables(Tables), B(M.getContext()) {}

  void guard(GlobalVariable &G) {
    const uint64_t Size = M.getDataLayout().getTypeAllocSize(G.getValueType());
    const uint64_t Total =
        Size <= MinRedzone / 2
            ? MinRedzone
            : alignTo(Size + std::clamp(Size / 4, MinRedzone, MaxRedzone), MinRedzone);
    GlobalVariable *Description = descriptionOf(G);
    if (!G.isThreadLocal() && !G.hasComdat())
      guardStartOfSection(G, Description);
    GlobalVariable &Padded = pad(G, Total - Size);
    const unsigned Flags =
        Padded.isThreadLocal() ? VPTRSAN_GLOBAL_IS_THREAD_LOCAL : initializerFlagsOf(Padded);
    Tables.add(VPTRSAN_GLOBAL_SECTION,
               Padded.isThreadLocal() ? *emitLocator(Padded) : static_cast<GlobalObject &>(Padded),
               0, {Description, emitBinding(Padded), emitPointerToGuard(Padded)},
               {B.getInt64(Size), B.getInt32(Total - Size), B.getInt32(Flags)});
  }

private:
  GlobalVariable *descriptionOf(const GlobalVariable &G) {
    const std::string Text = describe(G);
    GlobalVariable *&Description = Descriptions[Text];
    if (!Description)
      Description = emitText(M, Text);
    return Description;
  }

  GlobalVariable &pad(GlobalVariable &G, uint64_t Redzone) {
    Constant *Contents = ConstantStruct::getAnon(
        {G.getInitializer(), Constant::getNullValue(ArrayType::get(B.getInt8Ty(), Redzone))}, true);
    auto *Padded = new GlobalVariable(M, Contents->getType(), G.isConstant(), G.getLinkage(),
                                      Contents, "", &G);
    Padded->copyAttributesFrom(&G);
    Padded->copyMetadata(&G, 0);
    Padded->setComdat(G.getComdat());
    // This file's code relies on the alignment, which another file's copy would not have.
    Padded->setAlignment(
        G.isWeakForLinker() ? G.getPointerAlignment(M.getDataLayout())
                            : std::max(M.getDataLayout().getPreferredAlign(&G), Align(MinRedzone)));
    Padded->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    Padded->takeName(&G);
    G.replaceAllUsesWith(Padded);
    G.eraseFromParent();
    return *Padded;
  }

  // Puts a redzone before the first variable of each kind of section. Its contents are chosen so
  // that it goes to the same section.
  void guardStartOfSection(GlobalVariable &G, GlobalVariable *Description) {
    const bool IsZero = !G.isConstant() && G.getInitializer()->isNullValue();
    const bool IsRelocated = G.isConstant() && G.getInitializer()->needsDynamicRelocation();
    if (!Sections.insert(G.isConstant() * 4 + IsZero * 2 + IsRelocated).second)
      return;
    ArrayType *Words = ArrayType::get(B.getPtrTy(), MinRedzone / sizeof(void *));
    auto *Redzone = new GlobalVariable(M, Words, G.isConstant(), GlobalValue::InternalLinkage,
                                       nullptr, "__vptrsan_redzone", &G);
    Constant *Word = IsRelocated ? static_cast<Constant *>(Redzone)
                                 : ConstantExpr::getIntToPtr(B.getInt64(!IsZero), B.getPtrTy());
    Redzone->setInitializer(
        ConstantArray::get(Words, SmallVector<Constant *>(Words->getNumElements(), Word)));
    Redzone->setAlignment(Align(MinRedzone));
    Tables.add(VPTRSAN_GLOBAL_SECTION, *Redzone, 0, {Description, nullptr, nullptr},
               {B.getInt64(0), B.getInt32(MinRedzone), B.getInt32(0)});
  }

  Module &M;
  TableWriter &Tables;
  IRBuilder<> B;
  StringMap<GlobalVariable *> Descriptions;
  SmallDenseSet<int> Sections; // The kinds of section that start with a redzone already.
};

} // namespace

void guardGlobals(Module &M, TableWriter &Tables) {
  if (!isFullMode())
    return;
  SmallVector<GlobalVariable *> Chosen;
  for (GlobalVariable &G : M.globals())
    if (canGuard(G))
      Chosen.push_back(&G);
  GlobalGuarder Guarder(M, Tables);
  for (GlobalVariable *G : Chosen)
    Guarder.guard(*G);
}

} // namespace vptrsan
