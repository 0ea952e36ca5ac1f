// MarkCasts.cpp: makes downcasts visible in the IR, where they may leave no instruction.
#include "frontend/MarkCasts.h"
#include "Tags.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace vptrsan {
namespace {

// The name is mangled with the operand's type, so each class gets a declaration of its own.
constexpr llvm::StringLiteral MarkerName = "__vptrsan_downcast";

bool isMarked(const Expr *Operand) {
  const auto *Call = dyn_cast<CallExpr>(Operand);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->getIdentifier() && Callee->getName() == MarkerName;
}

// Its body serves only the compiler's own evaluation of constant expressions, and is never emitted.
FunctionDecl *declareMarker(ASTContext &Context, QualType Type) {
  FunctionProtoType::ExtProtoInfo Info;
  Info.ExceptionSpec.Type = EST_DynamicNone;
  FunctionDecl *Marker =
      FunctionDecl::Create(Context, Context.getTranslationUnitDecl(), {}, SourceLocation(),
                           &Context.Idents.get(MarkerName),
                           Context.getFunctionType(Type, {Type}, Info), nullptr, SC_Extern);
  auto *Parameter =
      ParmVarDecl::Create(Context, Marker, {}, {}, nullptr, Type, nullptr, SC_None, nullptr);
  Parameter->setScopeInfo(0, 0);
  Marker->setParams(Parameter);
  Expr *Result = DeclRefExpr::Create(Context, {}, {}, Parameter, false, SourceLocation(),
                                     Type.getNonReferenceType(), VK_LValue);
  if (Type->isPointerType())
    Result =
        ImplicitCastExpr::Create(Context, Type, CK_LValueToRValue, Result, nullptr, VK_PRValue, {});
  Stmt *Return = ReturnStmt::Create(Context, {}, Result, nullptr);
  Marker->setBody(CompoundStmt::Create(Context, Return, {}, {}, {}));
  Marker->setConstexprKind(ConstexprSpecKind::Constexpr);
  Marker->setImplicit();
  return Marker;
}

void markCast(CastExpr *Cast, ASTContext &Context, ClassDescriber &Describer) {
  Expr *Operand = Cast->getSubExpr();
  const bool IsPointer = Cast->getType()->isPointerType();
  const CXXRecordDecl *Derived = IsPointer ? Cast->getType()->getPointeeCXXRecordDecl()
                                           : Cast->getType()->getAsCXXRecordDecl();
  if (!Derived || isMarked(Operand) || (!IsPointer && !Operand->isGLValue()))
    return;
  Derived = Derived->getDefinition();
  const CXXRecordDecl *Base = Derived;
  int64_t Offset = 0;
  for (const CXXBaseSpecifier *Step : Cast->path()) {
    const CXXRecordDecl *Next = Step->getType()->getAsCXXRecordDecl()->getDefinition();
    Offset += Context.getASTRecordLayout(Base).getBaseClassOffset(Next).getQuantity();
    Base = Next;
  }
  if (!Base->isDynamicClass())
    return;

  FunctionDecl *Marker = declareMarker(
      Context, IsPointer ? Operand->getType() : Context.getLValueReferenceType(Operand->getType()));
  Marker->addAttr(Describer.tagOf(Derived));
  Marker->addAttr(makeTag(Context, tag::Method + Twine(static_cast<char>(tag::Role::Downcast)) +
                                       Twine(Offset)));
  const SourceLocation Where = Cast->getExprLoc();
  Expr *Name =
      DeclRefExpr::Create(Context, {}, {}, Marker, false, Where, Marker->getType(), VK_LValue);
  Expr *Callee = ImplicitCastExpr::Create(Context, Context.getPointerType(Marker->getType()),
                                          CK_FunctionToPointerDecay, Name, nullptr, VK_PRValue, {});
  Cast->setSubExpr(CallExpr::Create(Context, Callee, Operand, Operand->getType(),
                                    Operand->getValueKind(), Where, {}));
}

void markStatement(Stmt *S, ASTContext &Context, ClassDescriber &Describer) {
  if (!S || isa<ConstantExpr>(S))
    return;
  if (auto *Lambda = dyn_cast<LambdaExpr>(S))
    return markCasts(Lambda->getCallOperator(), Describer);
  if (auto *Declarations = dyn_cast<DeclStmt>(S))
    for (Decl *Local : Declarations->decls())
      if (isa<CXXRecordDecl>(Local))
        markCasts(Local, Describer);
  for (Stmt *Child : S->children())
    markStatement(Child, Context, Describer);
  if (auto *Cast = dyn_cast<CastExpr>(S); Cast && Cast->getCastKind() == CK_BaseToDerived)
    markCast(Cast, Context, Describer);
}

} // namespace

void markCasts(Decl *D, ClassDescriber &Describer) {
  if (D->isInvalidDecl() || D->isTemplated())
    return;
  if (auto *Function = dyn_cast<FunctionDecl>(D)) {
    if (!Function->doesThisDeclarationHaveABody())
      return;
    markStatement(Function->getBody(), D->getASTContext(), Describer);
    if (auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (CXXCtorInitializer *Initializer : Constructor->inits())
        markStatement(Initializer->getInit(), D->getASTContext(), Describer);
  } else if (auto *Friend = dyn_cast<FriendDecl>(D); Friend && Friend->getFriendDecl()) {
    markCasts(Friend->getFriendDecl(), Describer);
  } else if (auto *Variable = dyn_cast<VarDecl>(D)) {
    markStatement(Variable->getInit(), D->getASTContext(), Describer);
  } else if (auto *Member = dyn_cast<FieldDecl>(D)) {
    markStatement(Member->getInClassInitializer(), D->getASTContext(), Describer);
  } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(D)) {
    for (Decl *Inner : cast<DeclContext>(D)->decls())
      markCasts(Inner, Describer);
  }
}

} // namespace vptrsan
