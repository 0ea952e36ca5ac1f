// MarkGenerations.cpp: adds the notes that -fvptrsan-check=recycled needs.
#include "frontend/MarkGenerations.h"
#include "frontend/Notes.h"
#include "frontend/Placements.h"
#include "clang/AST/RecordLayout.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace vptrsan {
namespace {

using tag::Role;

// Returns the class if its objects can have generations, or else null.
const CXXRecordDecl *trackedClass(QualType Type) {
  const CXXRecordDecl *Class = Type.isNull() ? nullptr : Type->getAsCXXRecordDecl();
  return isMarkable(Class) && !isStandard(Class) ? Class->getDefinition() : nullptr;
}

bool isStandardCall(const CallExpr &Call, ArrayRef<StringRef> Names) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  return Callee && Callee->getIdentifier() && llvm::is_contained(Names, Callee->getName()) &&
         isStandard(Callee);
}

// Returns whether the call gets storage for one object from a std::pmr::polymorphic_allocator.
bool allocatesOneObject(const CallExpr &Call) {
  const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call);
  if (!Member || !isStandardCall(Call, {"allocate", "allocate_object", "new_object"}) ||
      shortNameOf(Member->getRecordDecl()) != "polymorphic_allocator")
    return false;
  Expr::EvalResult Count;
  return isStandardCall(Call, {"new_object"}) ||
         (Call.getArg(0)->EvaluateAsInt(Count, Member->getRecordDecl()->getASTContext()) &&
          Count.Val.getInt() == 1);
}

// Returns whether the value of `Child` is thrown away, given whether that of `Parent` is.
bool discards(const Stmt &Parent, const Stmt *Child, bool IsDiscarded) {
  if (const auto *Cast = dyn_cast<CastExpr>(&Parent))
    return Cast->getCastKind() == CK_ToVoid || IsDiscarded;
  if (const auto *Operation = dyn_cast<BinaryOperator>(&Parent))
    return Operation->isCommaOp() && (Child == Operation->getLHS() || IsDiscarded);
  if (isa<Expr>(Parent))
    return IsDiscarded && isa<ParenExpr, ExprWithCleanups, ConditionalOperator>(Parent);
  return !isa<ReturnStmt, CoreturnStmt, DeclStmt>(Parent);
}

class Marker {
public:
  Marker(Decl *Owner, const Stmt *Body, ClassDescriber &Describer)
      : Context(Owner->getASTContext()), Describer(Describer), Body(Body),
        IsStandard(isStandard(Owner)), MayBegin(!IsStandard) {}

  // Returns the statement that is to stand in the place of `S`.
  Stmt *mark(Stmt *S, bool IsDiscarded) {
    if (!S || isa<ConstantExpr>(S) || hasNote(S, Role::NewExpression) ||
        hasNote(S, Role::NewGeneration))
      return S;
    if (auto *Lambda = dyn_cast<LambdaExpr>(S)) {
      for (Expr *&Capture : Lambda->capture_inits())
        Capture = cast_or_null<Expr>(mark(Capture, false));
      return S;
    }
    if (auto *Declarations = dyn_cast<DeclStmt>(S)) {
      for (Decl *Local : Declarations->decls())
        if (auto *Variable = dyn_cast<VarDecl>(Local))
          markInitializer(*Variable);
      return S;
    }
    findHarmlessCasts(*S);
    for (Stmt *&Child : S->children())
      Child = mark(Child, discards(*S, Child, IsDiscarded));
    if (auto *Cast = dyn_cast<CastExpr>(S))
      markCast(*Cast);
    else if (auto *Member = dyn_cast<MemberExpr>(S))
      markDestructorCall(*Member);
    else if (auto *Delete = dyn_cast<CXXDeleteExpr>(S))
      markDelete(*Delete);
    else if (auto *New = dyn_cast<CXXNewExpr>(S))
      return markNew(*New, IsDiscarded);
    else if (auto *Call = dyn_cast<CallExpr>(S))
      return markCall(*Call, IsDiscarded);
    return S;
  }

  // A note could turn the static initialization of a variable into a dynamic one.
  void markInitializer(VarDecl &Variable) {
    Expr *Value = Variable.getInit();
    if (Value && (Variable.hasLocalStorage() || isa<CXXNewExpr>(Value->IgnoreParenCasts())))
      *Variable.getInitAddress() = mark(Value, false);
  }

private:
  Expr *noted(Expr *Operand, const Note &What) {
    return passThroughNote(Context, Operand, What, Operand->getExprLoc());
  }

  // The pointer that a placement or a builtin such as memcpy gets is kept nowhere.
  void findHarmlessCasts(const Stmt &S) {
    const auto *New = dyn_cast<CXXNewExpr>(&S);
    const auto *Call = dyn_cast<CallExpr>(&S);
    if ((New && New->getOperatorNew() &&
         New->getOperatorNew()->isReservedGlobalPlacementOperator()) ||
        (Call && Call->getBuiltinCallee()))
      for (const Stmt *Operand : S.children())
        while (const auto *Cast = dyn_cast_or_null<CastExpr>(Operand)) {
          Harmless.insert(Cast);
          Operand = Cast->getSubExpr()->IgnoreParens();
        }
  }

  // A pool keeps its slots as untyped pointers, which must not take the old generation along.
  void markCast(CastExpr &Cast) {
    Expr *Operand = Cast.getSubExpr();
    const bool IsOfPointer =
        llvm::is_contained({CK_BitCast, CK_PointerToIntegral}, Cast.getCastKind());
    if (Harmless.contains(&Cast) || (!IsOfPointer && Cast.getCastKind() != CK_LValueBitCast))
      return;
    const CXXRecordDecl *Class = IsOfPointer ? Operand->getType()->getPointeeCXXRecordDecl()
                                             : Operand->getType()->getAsCXXRecordDecl();
    if (Class && !isStandard(Class) && (IsOfPointer || Operand->isLValue()))
      Cast.setSubExpr(noted(Operand, {Role::Untyped}));
  }

  Expr *ending(Expr *Object, const CXXRecordDecl *Class, SourceLocation Where) {
    return passThroughNote(
        Context, Object,
        {Role::GenerationEnd, nullptr,
         llvm::formatv("{0} {1}", hashOfName(shortNameOf(Class)),
                       Context.getASTRecordLayout(Class).getSize().getQuantity())},
        Where);
  }

  void markDestructorCall(MemberExpr &Member) {
    const auto *Destructor = dyn_cast<CXXDestructorDecl>(Member.getMemberDecl());
    MayBegin &= !Destructor;
    if (Destructor && isMarkable(Destructor->getParent()) && !isStandard(Destructor->getParent()) &&
        (Member.isArrow() || Member.getBase()->isGLValue()))
      Member.setBase(ending(Member.getBase(), Destructor->getParent(), Member.getExprLoc()));
  }

  void markDelete(CXXDeleteExpr &Delete) {
    const CXXRecordDecl *Class = trackedClass(Delete.getDestroyedType());
    if (Class && !Delete.isArrayForm() &&
        (Class->isDynamicClass() || hasOwnOperatorDelete(Class)) &&
        trackedClass(Delete.getArgument()->getType()->getPointeeType()) == Class)
      *Delete.children().begin() = ending(Delete.getArgument(), Class, Delete.getExprLoc());
  }

  Expr *placing(Expr *Address, const CXXRecordDecl *Class, bool IsDiscarded, SourceLocation Where) {
    const Effect What =
        MayBegin ? effectOf({Body, Address, Class, !IsDiscarded}) : Effect::Rebuilds;
    if (What == Effect::Rebuilds)
      return IsStandard ? Address : passThroughNote(Context, Address, {Role::Rebuilt}, Where);
    return passThroughNote(Context, Address,
                           {Role::NewGeneration, Describer.tagOf(Class),
                            What == Effect::BeginsInVariable ? "variable" : ""},
                           Where);
  }

  Expr *markNew(CXXNewExpr &New, bool IsDiscarded) {
    const CXXRecordDecl *Class = trackedClass(New.getAllocatedType());
    const FunctionDecl *Operator = New.getOperatorNew();
    if (!Class || !Operator || New.isArray() || Operator->isReplaceableGlobalAllocationFunction())
      return &New;
    for (Expr *&Argument : MutableArrayRef(New.getPlacementArgs(), New.getNumPlacementArgs()))
      if (Argument->getType()->isVoidPointerType()) {
        Argument = placing(Argument, Class, IsDiscarded, New.getExprLoc());
        return &New;
      }
    return noted(&New, {Role::NewExpression, Describer.tagOf(Class)});
  }

  // A C function may store a pointer where the program has given it the address of one, untyped.
  void markLentArguments(CallExpr &Call) {
    const FunctionDecl *Callee = Call.getDirectCallee();
    if (!Callee || !Callee->isExternC() || Callee->getBuiltinID() || Callee->isDefined())
      return;
    for (Expr *&Argument : MutableArrayRef(Call.getArgs(), Call.getNumArgs())) {
      const Expr *Typed = Argument->IgnoreParenCasts();
      if (isNote(Typed))
        Typed = cast<CallExpr>(Typed)->getArg(0)->IgnoreParenCasts();
      const QualType Target = Argument->getType()->getPointeeType();
      const QualType Held =
          Typed->getType()->isArrayType() ? Typed->getType() : Typed->getType()->getPointeeType();
      if (Target.isNull() || Target.isConstQualified() || Held.isNull() ||
          Held->isIncompleteType() || !Held->isConstantSizeType() || !Held.isTrivialType(Context))
        continue;
      const QualType Element = Context.getBaseElementType(Held);
      if ((Element->isPointerType() || Element->isRecordType()) &&
          !Context.hasSameUnqualifiedType(Target, Element))
        Argument =
            noted(Argument, {Role::Lent, nullptr,
                             std::to_string(Context.getTypeSizeInChars(Held).getQuantity())});
    }
  }

  Expr *markCall(CallExpr &Call, bool IsDiscarded) {
    markLentArguments(Call);
    MayBegin &= !isStandardCall(Call, {"destroy_at", "destroy"});
    const CXXRecordDecl *Class = trackedClass(Call.getType()->getPointeeType());
    if (Class && isStandardCall(Call, {"construct_at"}))
      Call.setArg(0, placing(Call.getArg(0), Class, IsDiscarded, Call.getExprLoc()));
    return Class && MayBegin && allocatesOneObject(Call)
               ? noted(&Call, {Role::NewGeneration, Describer.tagOf(Class)})
               : &Call;
  }

  ASTContext &Context;
  ClassDescriber &Describer;
  const Stmt *Body;
  const bool IsStandard;
  // The standard library, and a function that has run a destructor, rebuild objects in place.
  bool MayBegin;
  llvm::SmallPtrSet<const CastExpr *, 8> Harmless;
};

} // namespace

void markGenerations(FunctionDecl *Function, ClassDescriber &Describer) {
  Marker Notes(Function, Function->getBody(), Describer);
  ASTContext &Context = Function->getASTContext();
  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (CXXCtorInitializer *&Old : Constructor->inits()) {
      auto *Value = cast_or_null<Expr>(Notes.mark(Old->getInit(), false));
      if (Value == Old->getInit() || !Old->isMemberInitializer())
        continue;
      auto *New =
          new (Context) CXXCtorInitializer(Context, Old->getMember(), Old->getMemberLocation(),
                                           Old->getLParenLoc(), Value, Old->getRParenLoc());
      if (Old->isWritten())
        New->setSourceOrder(Old->getSourceOrder());
      Old = New;
    }
  Notes.mark(Function->getBody(), true);
}

void markGenerations(VarDecl *Global, ClassDescriber &Describer) {
  Marker(Global, Global->getInit(), Describer).markInitializer(*Global);
}

} // namespace vptrsan
