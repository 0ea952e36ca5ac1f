// OptOut.cpp: a clang plugin that leaves no_sanitize("address") functions unchecked.
//
// Such a function goes out of bounds on purpose. Clang keeps no trace of the attribute in the IR
// unless AddressSanitizer is on, so the plugin adds the attribute that VPTRSAN_NO_CHECK stands for.
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace vptrsan {
namespace {

void translate(Decl *D) {
  if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(D))
    llvm::for_each(cast<DeclContext>(D)->noload_decls(), translate);
  const auto NamesAddress = [](const NoSanitizeAttr *Attribute) {
    return static_cast<bool>(Attribute->getMask() & SanitizerKind::Address);
  };
  if (isa<FunctionDecl>(D) && !D->hasAttr<DisableSanitizerInstrumentationAttr>() &&
      llvm::any_of(D->specific_attrs<NoSanitizeAttr>(), NamesAddress))
    D->addAttr(DisableSanitizerInstrumentationAttr::CreateImplicit(D->getASTContext()));
}

class Translator : public ASTConsumer {
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    llvm::for_each(Group, translate);
    return true;
  }
  void HandleInlineFunctionDefinition(FunctionDecl *D) override { translate(D); }
};

class OptOutAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef /*File*/) override {
    // Do nothing beside these sanitizers, because the added attribute would turn them off too.
    if (CI.getLangOpts().Sanitize.hasOneOf(SanitizerKind::Address | SanitizerKind::HWAddress |
                                           SanitizerKind::Memory | SanitizerKind::Thread))
      return std::make_unique<ASTConsumer>();
    return std::make_unique<Translator>();
  }
  bool ParseArgs(const CompilerInstance & /*CI*/,
                 const std::vector<std::string> & /*Args*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<OptOutAction>
    OptOutRegistration("vptrsan_opt_out", "no_sanitize(\"address\") for VptrSanitizer");

} // namespace
} // namespace vptrsan
