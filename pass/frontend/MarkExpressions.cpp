// MarkExpressions.cpp: makes facts about expressions visible in the IR, which has no trace of them.
#include "frontend/MarkExpressions.h"
#include "Tags.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/Builtins.h"

using namespace clang;

namespace vptrsan {
namespace {

// The name is mangled with the operand's type, so each class gets a declaration of its own.
constexpr llvm::StringLiteral MarkerName = "__vptrsan_marker";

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

// Returns a call that yields `Operand`, and carries the class's tag, the role and `Detail`.
Expr *passThroughMarker(Expr *Operand, ASTContext &Context, Attr *ClassTag, tag::Role Role,
                        const Twine &Detail, SourceLocation Where) {
  FunctionDecl *Marker = declareMarker(
      Context, Operand->isGLValue() ? Context.getLValueReferenceType(Operand->getType())
                                    : Operand->getType());
  Marker->addAttr(ClassTag);
  Marker->addAttr(makeTag(Context, tag::Method + Twine(static_cast<char>(Role)) + Detail));
  Expr *Name =
      DeclRefExpr::Create(Context, {}, {}, Marker, false, Where, Marker->getType(), VK_LValue);
  Expr *Callee = ImplicitCastExpr::Create(Context, Context.getPointerType(Marker->getType()),
                                          CK_FunctionToPointerDecay, Name, nullptr, VK_PRValue, {});
  return CallExpr::Create(Context, Callee, Operand, Operand->getType(), Operand->getValueKind(),
                          Where, {});
}

void markCopy(CallExpr *Call, ASTContext &Context, ClassDescriber &Describer) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  const unsigned Kind = Callee && Call->getNumArgs() >= 3 ? Callee->getMemoryFunctionKind() : 0;
  if (Kind != Builtin::BImemcpy && Kind != Builtin::BImemmove)
    return;
  Expr *To = Call->getArg(0);
  const CXXRecordDecl *Class = To->IgnoreParenCasts()->getType()->getPointeeCXXRecordDecl();
  if (Class && Class->hasDefinition() && Class->isDynamicClass())
    Call->setArg(0, passThroughMarker(To, Context, Describer.tagOf(Class->getDefinition()),
                                      tag::Role::CopyTarget, "", Call->getExprLoc()));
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
  if (Base->isDynamicClass())
    Cast->setSubExpr(passThroughMarker(Operand, Context, Describer.tagOf(Derived),
                                       tag::Role::Downcast, Twine(Offset), Cast->getExprLoc()));
}

} // namespace

void ExpressionMarker::markStatement(Stmt *S) {
  if (!S || isa<ConstantExpr>(S))
    return;
  if (auto *Lambda = dyn_cast<LambdaExpr>(S))
    return mark(Lambda->getCallOperator());
  if (auto *Declarations = dyn_cast<DeclStmt>(S))
    for (Decl *Local : Declarations->decls())
      if (isa<CXXRecordDecl>(Local))
        mark(Local);
  for (Stmt *Child : S->children())
    markStatement(Child);
  if (auto *Call = dyn_cast<CallExpr>(S))
    markCopy(Call, Context, Describer);
  else if (auto *Cast = dyn_cast<CastExpr>(S);
           Cast && MarksCasts && Cast->getCastKind() == CK_BaseToDerived)
    markCast(Cast, Context, Describer);
}

void ExpressionMarker::mark(Decl *D) {
  if (D->isInvalidDecl() || D->isTemplated())
    return;
  if (auto *Function = dyn_cast<FunctionDecl>(D)) {
    if (!Function->doesThisDeclarationHaveABody())
      return;
    markStatement(Function->getBody());
    if (auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (CXXCtorInitializer *Initializer : Constructor->inits())
        markStatement(Initializer->getInit());
  } else if (auto *Friend = dyn_cast<FriendDecl>(D); Friend && Friend->getFriendDecl()) {
    mark(Friend->getFriendDecl());
  } else if (auto *Variable = dyn_cast<VarDecl>(D)) {
    markStatement(Variable->getInit());
  } else if (auto *Member = dyn_cast<FieldDecl>(D)) {
    markStatement(Member->getInClassInitializer());
  } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(D)) {
    for (Decl *Inner : cast<DeclContext>(D)->noload_decls())
      mark(Inner);
  }
}

} // namespace vptrsan
