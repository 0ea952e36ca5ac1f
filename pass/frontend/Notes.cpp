// Notes.cpp: adds notes to the AST.
#include "frontend/Notes.h"
#include "frontend/DescribeClass.h"
#include "clang/Basic/Builtins.h"

using namespace clang;

namespace vptrsan {
namespace {

// All the notes whose operands have one type in the IR share a symbol.
std::string symbolFor(const ASTContext &Context, QualType Type) {
  const bool IsPointer = Type->isPointerType() || Type->isReferenceType();
  return (Context.getLangOpts().CPlusPlus ? tag::CxxNoteName : tag::NoteName).str() + "." +
         (IsPointer ? "pointer" : Type.getCanonicalType().getAsString());
}

// Its body serves only the compiler's own evaluation of constant expressions. Clang emits every
// function that it reads from a precompiled header, unless that is a weak reference.
FunctionDecl *declareNote(ASTContext &Context, QualType Type) {
  FunctionProtoType::ExtProtoInfo Info;
  Info.ExceptionSpec.Type = EST_DynamicNone;
  FunctionDecl *Function =
      FunctionDecl::Create(Context, Context.getTranslationUnitDecl(), {}, SourceLocation(),
                           &Context.Idents.get(tag::NoteName),
                           Context.getFunctionType(Type, {Type}, Info), nullptr, SC_Extern);
  auto *Parameter =
      ParmVarDecl::Create(Context, Function, {}, {}, nullptr, Type, nullptr, SC_None, nullptr);
  Parameter->setScopeInfo(0, 0);
  Function->setParams(Parameter);
  Expr *Result = DeclRefExpr::Create(Context, {}, {}, Parameter, false, SourceLocation(),
                                     Type.getNonReferenceType(), VK_LValue);
  if (!Type->isReferenceType())
    Result =
        ImplicitCastExpr::Create(Context, Type, CK_LValueToRValue, Result, nullptr, VK_PRValue, {});
  Function->setBody(ReturnStmt::Create(Context, {}, Result, nullptr));
  Function->setConstexprKind(ConstexprSpecKind::Constexpr);
  Function->setImplicit();
  Function->addAttr(AliasAttr::CreateImplicit(Context, symbolFor(Context, Type)));
  Function->addAttr(WeakRefAttr::CreateImplicit(Context, ""));
  return Function;
}

} // namespace

void allowForNotes(LangOptions &Options) {
  constexpr unsigned StepsForEachStatement = 8;
  Options.ConstexprStepLimit =
      llvm::SaturatingMultiply<unsigned>(Options.ConstexprStepLimit, StepsForEachStatement);
  Options.ConstexprCallDepth = llvm::SaturatingAdd<unsigned>(Options.ConstexprCallDepth, 1);
}

bool givesUpOnCalls(const Stmt *S) {
  const auto *Call = dyn_cast<CallExpr>(S);
  return Call && llvm::is_contained<unsigned>(
                     {Builtin::BI__builtin_constant_p, Builtin::BI__builtin_object_size,
                      Builtin::BI__builtin_dynamic_object_size, Builtin::BI__builtin_assume},
                     Call->getBuiltinCallee());
}

bool isNoteFunction(const FunctionDecl *Function) {
  return Function && Function->getIdentifier() && Function->getName() == tag::NoteName;
}

bool isNote(const Stmt *S) {
  const auto *Call = dyn_cast<CallExpr>(S);
  return Call && isNoteFunction(Call->getDirectCallee());
}

bool hasNote(const Stmt *S, tag::Role Role) {
  const std::string Wanted = (tag::Method + Twine(static_cast<char>(Role))).str();
  for (; isNote(S); S = cast<CallExpr>(S)->getArg(0))
    for (const auto *Tag : cast<CallExpr>(S)->getDirectCallee()->specific_attrs<TagAttr>())
      if (Tag->getAssumption().starts_with(Wanted))
        return true;
  return false;
}

Expr *passThroughNote(ASTContext &Context, Expr *Operand, const Note &What, SourceLocation Where) {
  if (hasNote(Operand, What.Role))
    return Operand;
  FunctionDecl *Function =
      declareNote(Context, Operand->isGLValue() ? Context.getLValueReferenceType(Operand->getType())
                                                : Operand->getType());
  if (What.Tag)
    Function->addAttr(What.Tag);
  Function->addAttr(
      makeTag(Context, tag::Method + Twine(static_cast<char>(What.Role)) + What.Detail));
  Expr *Name =
      DeclRefExpr::Create(Context, {}, {}, Function, false, Where, Function->getType(), VK_LValue);
  Expr *Callee = ImplicitCastExpr::Create(Context, Context.getPointerType(Function->getType()),
                                          CK_FunctionToPointerDecay, Name, nullptr, VK_PRValue, {});
  return CallExpr::Create(Context, Callee, Operand, Operand->getType(), Operand->getValueKind(),
                          Where, {});
}

void prependNotes(FunctionDecl *Function, ArrayRef<Note> Notes) {
  auto *Body = dyn_cast_or_null<CompoundStmt>(Function->getBody());
  if (Notes.empty() || !Body || (!Body->body_empty() && isNote(Body->body_front())))
    return;
  ASTContext &Context = Function->getASTContext();
  const SourceLocation Where = Body->getLBracLoc();
  SmallVector<Stmt *> Statements;
  for (const Note &What : Notes) {
    const llvm::APInt Zero(Context.getIntWidth(Context.IntTy), 0);
    Statements.push_back(passThroughNote(
        Context, IntegerLiteral::Create(Context, Zero, Context.IntTy, Where), What, Where));
  }
  llvm::append_range(Statements, Body->body());
  Function->setBody(CompoundStmt::Create(Context, Statements,
                                         Body->hasStoredFPFeatures() ? Body->getStoredFPFeatures()
                                                                     : FPOptionsOverride(),
                                         Where, Body->getRBracLoc()));
}

} // namespace vptrsan
