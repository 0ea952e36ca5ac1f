// GuardGlobals.cpp: puts a redzone after each global variable and string literal.
#include "memory/GuardGlobals.h"
#include "Options.h"
#include "cxxabi/Itanium.h"
#include "emit/Tables.h"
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

bool canGuard(const GlobalVariable &G) {
  // The linker may replace a weak or COMDAT variable with another file's copy, which has no
  // redzone. A named section must have no gaps, because programs walk it as an array.
  return !G.isDeclaration() && (G.hasLocalLinkage() || G.hasExternalLinkage()) && !G.hasComdat() &&
         !G.hasSection() && !G.hasImplicitSection() && !G.isThreadLocal() &&
         G.getAddressSpace() == 0 && G.getValueType()->isSized() && !isCompilersOwn(G) &&
         !(G.hasSanitizerMetadata() && G.getSanitizerMetadata().NoAddress) &&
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
  return "global variable '" + Plain + "', defined in " +
         (Source ? (Source->getFilename() + ":" + Twine(Source->getLine())).str() : File);
}

GlobalVariable *emitText(Module &M, StringRef Text) {
  Constant *Contents = ConstantDataArray::getString(M.getContext(), Text);
  GlobalVariable *Record = makeRecord(M, Contents->getType(), "global");
  Record->setInitializer(Contents);
  return Record;
}

void guard(GlobalVariable &G, TableWriter &Tables, StringMap<GlobalVariable *> &Descriptions) {
  Module &M = *G.getParent();
  IRBuilder<> B(M.getContext());
  const uint64_t Size = M.getDataLayout().getTypeAllocSize(G.getValueType());
  if (Size == 0)
    return;
  const uint64_t Total =
      Size <= MinRedzone / 2
          ? MinRedzone
          : alignTo(Size + std::clamp(Size / 4, MinRedzone, MaxRedzone), MinRedzone);
  Constant *Contents = ConstantStruct::getAnon(
      {G.getInitializer(), Constant::getNullValue(ArrayType::get(B.getInt8Ty(), Total - Size))},
      true);
  auto *Padded =
      new GlobalVariable(M, Contents->getType(), G.isConstant(), G.getLinkage(), Contents, "", &G);
  Padded->copyAttributesFrom(&G);
  Padded->copyMetadata(&G, 0);
  Padded->setAlignment(std::max(M.getDataLayout().getPreferredAlign(&G), Align(MinRedzone)));
  Padded->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  const std::string Text = describe(G);
  GlobalVariable *&Description = Descriptions[Text];
  if (!Description)
    Description = emitText(M, Text);
  Padded->takeName(&G);
  G.replaceAllUsesWith(Padded);
  G.eraseFromParent();
  Tables.add(VPTRSAN_GLOBAL_SECTION, *Padded, 0, Description,
             {B.getInt64(Size), B.getInt64(Total)});
}

} // namespace

void guardGlobals(Module &M, TableWriter &Tables) {
  if (!isFullMode())
    return;
  SmallVector<GlobalVariable *> Chosen;
  for (GlobalVariable &G : M.globals())
    if (canGuard(G))
      Chosen.push_back(&G);
  StringMap<GlobalVariable *> Descriptions;
  for (GlobalVariable *G : Chosen)
    guard(*G, Tables, Descriptions);
}

} // namespace vptrsan
