// Plugin.cpp: the clang plugin. It tags member functions just before code generation sees them.
#include "Tags.h"
#include "frontend/DescribeClass.h"
#include "frontend/MarkExpressions.h"
#include "frontend/TagLinkage.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTMutationListener.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace vptrsan {
namespace {

tag::Role roleOf(const CXXMethodDecl *Method) {
  if (isa<CXXConstructorDecl>(Method))
    return tag::Role::Constructor;
  if (isa<CXXDestructorDecl>(Method))
    return Method->isVirtual() ? tag::Role::VirtualDestructor : tag::Role::Destructor;
  if (Method->isVirtual())
    return tag::Role::Virtual;
  if (Method->getOverloadedOperator() == OO_Delete && !Method->isDestroyingOperatorDelete())
    return tag::Role::OperatorDelete;
  return Method->isImplicitObjectMemberFunction() ? tag::Role::Member : tag::Role::Other;
}

bool keepsPool(const CXXRecordDecl *Class) {
  return llvm::any_of(Class->specific_attrs<AnnotateAttr>(), [](const AnnotateAttr *Annotation) {
    return Annotation->getAnnotation() == "vptrsan_keep_pool";
  });
}

bool isTagged(const Decl *D) { return hasTag(D, tag::Method) || hasTag(D, tag::KeepPool); }

// Returns whether the class and all that enclose it are complete. To name a class or lay out its
// vtable before then would make clang cache answers that may yet change.
bool isSettled(const CXXRecordDecl *Class) {
  for (const DeclContext *DC = Class; DC; DC = DC->getParent())
    if (const auto *Outer = dyn_cast<CXXRecordDecl>(DC); Outer && Outer->isBeingDefined())
      return false;
  return true;
}

// Adds an empty statement to an empty destructor whose class may have vptrs that its base lacks.
// Clang would otherwise replace that destructor with the base's, which ends only the base's vptrs.
void keepDestructors(const Decl *D) {
  if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(D))
    for (const Decl *Inner : cast<DeclContext>(D)->noload_decls())
      keepDestructors(Inner);
  const auto *Destructor = dyn_cast<CXXDestructorDecl>(D);
  if (!Destructor || !Destructor->doesThisDeclarationHaveABody() || Destructor->isTemplated() ||
      !Destructor->hasTrivialBody() || !Destructor->getParent()->isDynamicClass())
    return;
  const CXXRecordDecl *Class = Destructor->getParent();
  const bool HoldsObjects = llvm::any_of(Class->fields(), [](const FieldDecl *Member) {
    return Member->getType()->getBaseElementTypeUnsafe()->isRecordType();
  });
  const bool BaseEndsAll = Class->getNumBases() == 1 && !HoldsObjects &&
                           Class->bases_begin()->getType()->getAsCXXRecordDecl()->isDynamicClass();
  if (Class->getNumBases() == 0 || BaseEndsAll)
    return;
  const ASTContext &Context = D->getASTContext();
  const SourceRange Braces = Destructor->getBody()->getSourceRange();
  Stmt *Empty = new (Context) NullStmt(Braces.getEnd());
  const_cast<CXXDestructorDecl *>(Destructor)
      ->setBody(CompoundStmt::Create(Context, Empty, {}, Braces.getBegin(), Braces.getEnd()));
}

class Tagger : public ASTConsumer, ASTMutationListener {
public:
  explicit Tagger(OptionalChecks Checks) : Checks(Checks) {}

  void Initialize(ASTContext &TheContext) override {
    Context = &TheContext;
    Describer = std::make_unique<ClassDescriber>(TheContext);
  }
  ASTMutationListener *GetASTMutationListener() override { return this; }

  void HandleTagDeclDefinition(TagDecl *D) override {
    if (const auto *Class = dyn_cast<CXXRecordDecl>(D); Class && isWanted(Class))
      for (Decl *Member : Class->decls())
        enqueue(Member);
  }
  void AddedCXXImplicitMember(const CXXRecordDecl *Class, const Decl *Member) override {
    if (isWanted(Class))
      enqueue(const_cast<Decl *>(Member));
  }
  void CompletedImplicitDefinition(const FunctionDecl *D) override {
    keepDestructors(D);
    ImplicitDefinitions.push_back(const_cast<FunctionDecl *>(D));
  }
  void HandleInlineFunctionDefinition(FunctionDecl *D) override { keepDestructors(D); }

  // The code generator receives each of these events next, and may then emit a call. So the pending
  // functions must be tagged first.
  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    tagPending();
    llvm::for_each(Group, keepDestructors);
    for (Decl *D : Group)
      markExpressions(D);
    return true;
  }
  void HandleVTable(CXXRecordDecl * /*Class*/) override { tagPending(); }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *Variable) override {
    tagPending();
    if (!Context->getDiagnostics().hasErrorOccurred())
      annotateGlobal(Variable);
  }
  void HandleTranslationUnit(ASTContext & /*Context*/) override { tagPending(); }

private:
  static bool isWanted(const CXXRecordDecl *Class) {
    return !Class->isInvalidDecl() && !Class->isDependentContext() &&
           (Class->isDynamicClass() || keepsPool(Class));
  }

  void enqueue(Decl *Member) {
    if (auto *Template = dyn_cast<FunctionTemplateDecl>(Member))
      Templates.push_back(Template);
    else if (auto *Method = dyn_cast<CXXMethodDecl>(Member))
      Methods.push_back(Method);
  }

  // Tags a member function. Returns false if its class is not settled yet.
  bool tagMethod(FunctionDecl *Function) {
    auto *Method = dyn_cast<CXXMethodDecl>(Function);
    if (!Method)
      return true;
    const CXXRecordDecl *Class = Method->getParent();
    if (!isSettled(Class))
      return false;
    SmallVector<Attr *, 3> Tags;
    if (Class->isDynamicClass())
      Tags = {Describer->tagOf(Class),
              makeTag(*Context, tag::Method + Twine(static_cast<char>(roleOf(Method))) +
                                    Method->getNameAsString())};
    if (keepsPool(Class))
      Tags.push_back(makeTag(*Context, tag::KeepPool));
    for (FunctionDecl *Declaration : Method->redecls())
      if (!isTagged(Declaration))
        for (Attr *Tag : Tags)
          Declaration->addAttr(Tag);
    return true;
  }

  void markExpressions(Decl *D) {
    DiagnosticsEngine &Diagnostics = Context->getDiagnostics();
    if (Diagnostics.hasErrorOccurred())
      return;
    // Computing a layout can warn (-Wpadded) about a class that a plain build never lays out.
    const bool WereSuppressed = Diagnostics.getSuppressAllDiagnostics();
    Diagnostics.setSuppressAllDiagnostics(true);
    ExpressionMarker(*Context, *Describer, Checks).mark(D);
    Diagnostics.setSuppressAllDiagnostics(WereSuppressed);
  }

  void tagPending() {
    if (Context->getDiagnostics().hasErrorOccurred())
      return;
    // Laying out a class can deserialize others, which adds to these lists. So each loop takes its
    // list over first.
    for (CXXMethodDecl *Method : std::exchange(Methods, {}))
      if (!tagMethod(Method))
        Methods.push_back(Method);
    for (FunctionDecl *Function : std::exchange(ImplicitDefinitions, {})) {
      const auto *Method = dyn_cast<CXXMethodDecl>(Function);
      if (Method && !isSettled(Method->getParent()))
        ImplicitDefinitions.push_back(Function);
      else
        markExpressions(Function);
    }
    // Later specializations inherit the pattern's tags.
    for (FunctionTemplateDecl *Template : std::exchange(Templates, {})) {
      if (!tagMethod(Template->getTemplatedDecl()))
        Templates.push_back(Template);
      else
        for (FunctionDecl *Specialization : Template->specializations())
          tagMethod(Specialization);
    }
  }

  const OptionalChecks Checks;
  ASTContext *Context = nullptr;
  std::unique_ptr<ClassDescriber> Describer;
  std::vector<CXXMethodDecl *> Methods;
  std::vector<FunctionTemplateDecl *> Templates;
  std::vector<FunctionDecl *> ImplicitDefinitions;
};

bool leadsToCode(frontend::ActionKind Action) {
  using namespace frontend;
#if LLVM_VERSION_MAJOR >= 19
  if (Action == GenerateReducedModuleInterface)
    return true;
#endif
  return llvm::is_contained({EmitAssembly, EmitBC, EmitLLVM, EmitLLVMOnly, EmitCodeGenOnly, EmitObj,
                             GeneratePCH, GenerateModule, GenerateModuleInterface,
                             GenerateHeaderUnit},
                            Action);
}

class TagAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef /*File*/) override {
    if (!leadsToCode(CI.getFrontendOpts().ProgramAction))
      return std::make_unique<ASTConsumer>();
    // The code generator has read the option by now, so it is too late to change it.
    if (CI.getLangOpts().CPlusPlus && CI.getCodeGenOpts().DiscardValueNames)
      CI.getDiagnostics().Report(CI.getDiagnostics().getCustomDiagID(
          DiagnosticsEngine::Warning,
          "vptrsan cannot check deletes and typeid in full without value names; put its flags "
          "after -fdiscard-value-names, or compile with vptrsan-clang++"));
    // Assignment tracking takes time and memory in proportion to a function's variables times its
    // blocks, and the checks add many blocks. It also loses the locals that move into a guarded
    // frame.
    CI.getCodeGenOpts().setAssignmentTrackingMode(CodeGenOptions::AssignmentTrackingOpts::Disabled);
    allowForNotes(CI.getLangOpts());
    return std::make_unique<Tagger>(CI.getLangOpts().CPlusPlus ? Checks : OptionalChecks());
  }
  bool ParseArgs(const CompilerInstance & /*CI*/, const std::vector<std::string> &Args) override {
    Checks = {llvm::is_contained(Args, "casts"), llvm::is_contained(Args, "recycled")};
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  OptionalChecks Checks;
};

const FrontendPluginRegistry::Add<TagAction> Registration("vptrsan",
                                                          "class facts for VptrSanitizer");

} // namespace
} // namespace vptrsan
