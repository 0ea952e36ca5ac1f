// GuardGlobals.cpp: follows each global variable with a redzone.
#include "Options.h"
#include "Passes.h"
#include "Tables.h"
#include "vptrsan/abi.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace vptrsan {
namespace {

constexpr uint64_t MinRedzone = 32, MaxRedzone = 1 << 16;

bool isCompilersOwn(const GlobalVariable &G) {
  const StringRef Name = G.getName();
  // Private data is literals and tables, which the linker merges or which no pointer reaches.
  return G.hasPrivateLinkage() || isRecord(G) || Name.starts_with("llvm.") ||
         Name.starts_with("__llvm") || Name.starts_with("__prof") || Name.starts_with("__sancov") ||
         Name.starts_with("__afl") || Name.starts_with("_ZT") || Name.starts_with("_ZGV");
}

bool canGuard(const GlobalVariable &G) {
  // Another file's copy, of the plain size, may stand in for a weak or COMDAT variable, and
  // programs walk a named section as an array.
  return !G.isDeclaration() && (G.hasLocalLinkage() || G.hasExternalLinkage()) && !G.hasComdat() &&
         !G.hasSection() && !G.hasImplicitSection() && !G.isThreadLocal() &&
         G.getAddressSpace() == 0 && G.getValueType()->isSized() && !isCompilersOwn(G) &&
         !(G.hasSanitizerMetadata() && G.getSanitizerMetadata().NoAddress) &&
         !isIgnored("global", G) && !isIgnored("src", G.getParent()->getSourceFileName());
}

GlobalVariable *emitDescription(GlobalVariable &G) {
  SmallVector<DIGlobalVariableExpression *, 1> Sources;
  G.getDebugInfo(Sources);
  std::string Text = "'" + demangle(G.getName()) + "', defined in ";
  if (const DIGlobalVariable *Source = Sources.empty() ? nullptr : Sources[0]->getVariable())
    Text += (Source->getFilename() + ":" + Twine(Source->getLine())).str();
  else
    Text += G.getParent()->getSourceFileName();
  Constant *Contents = ConstantDataArray::getString(G.getContext(), Text);
  GlobalVariable *Description = makeRecord(*G.getParent(), Contents->getType(), "global");
  Description->setInitializer(Contents);
  return Description;
}

void guard(GlobalVariable &G, TableWriter &Tables) {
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
  GlobalVariable *Description = emitDescription(G);
  Padded->takeName(&G);
  G.replaceAllUsesWith(Padded);
  G.eraseFromParent();
  Tables.add(VPTRSAN_GLOBAL_SECTION, *Padded, 0, Description,
             {B.getInt64(Size), B.getInt64(Total)});
}

} // namespace

void guardGlobals(Module &M, TableWriter &Tables) {
  SmallVector<GlobalVariable *> Chosen;
  for (GlobalVariable &G : M.globals())
    if (canGuard(G))
      Chosen.push_back(&G);
  for (GlobalVariable *G : Chosen)
    guard(*G, Tables);
}

} // namespace vptrsan
