// Placements.cpp: decides whether a placement new begins a generation.
#include "frontend/Placements.h"
#include "frontend/Notes.h"

using namespace clang;

namespace vptrsan {
namespace {

// Strips what does not change an address.
const Expr *bare(const Expr *E) {
  for (E = E->IgnoreParenCasts(); isNote(E);)
    E = cast<CallExpr>(E)->getArg(0)->IgnoreParenCasts();
  return E;
}

bool isFixedAddress(const Expr *Address, unsigned Depth);

// Returns whether the lvalue is at a fixed offset in `*this`, a global or a local.
bool isFixedObject(const Expr *Object, unsigned Depth) {
  Object = bare(Object);
  if (const auto *Name = dyn_cast<DeclRefExpr>(Object))
    return !Name->getDecl()->getType()->isReferenceType();
  if (const auto *Member = dyn_cast<MemberExpr>(Object))
    return Member->isArrow() ? isFixedAddress(Member->getBase(), Depth)
                             : isFixedObject(Member->getBase(), Depth);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Object))
    return isa<IntegerLiteral>(bare(Element->getIdx())) &&
           isFixedAddress(Element->getBase(), Depth);
  const auto *Operation = dyn_cast<UnaryOperator>(Object);
  return Operation && Operation->getOpcode() == UO_Deref &&
         isFixedAddress(Operation->getSubExpr(), Depth);
}

bool isFixedAddress(const Expr *Address, unsigned Depth) {
  constexpr unsigned MaxAccessors = 4;
  Address = bare(Address);
  if (isa<CXXThisExpr>(Address) || Address->getType()->isArrayType())
    return isa<CXXThisExpr>(Address) || isFixedObject(Address, Depth);
  if (const auto *Operation = dyn_cast<UnaryOperator>(Address))
    return Operation->getOpcode() == UO_AddrOf && isFixedObject(Operation->getSubExpr(), Depth);
  const auto *Call = dyn_cast<CallExpr>(Address);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || Depth == MaxAccessors)
    return false;
  if (Call->getNumArgs() == 1 && Callee->getIdentifier() &&
      Callee->getName().ends_with("addressof"))
    return isFixedObject(Call->getArg(0), Depth);
  // An accessor takes no argument. A template's body may not be instantiated yet.
  const FunctionDecl *Pattern = Callee->getTemplateInstantiationPattern();
  const auto *Body = dyn_cast_or_null<CompoundStmt>((Pattern ? Pattern : Callee)->getBody());
  const auto *Return =
      Body && Body->size() == 1 ? dyn_cast<ReturnStmt>(Body->body_front()) : nullptr;
  return Return && Return->getRetValue() && !Call->getNumArgs() &&
         isFixedAddress(Return->getRetValue(), Depth + 1);
}

bool isRelated(const CXXRecordDecl *One, const CXXRecordDecl *Other) {
  return One && One->hasDefinition() &&
         (declaresSameEntity(One, Other) || One->isDerivedFrom(Other) || Other->isDerivedFrom(One));
}

// Uses counts the other places where a function repeats the expression that it places an object at.
class Uses {
public:
  Uses(const Placement &Place, const Expr *Address)
      : Context(Place.Class->getASTContext()), Address(Address) {
    Address->Profile(Wanted, Context, true);
    visit(Place.Body, false);
  }

  unsigned All = 0, CopiesBefore = 0, CopiesAfter = 0;

private:
  void visit(const Stmt *S, bool IsCopied) {
    HasPassed |= S == Address;
    if (S != Address && S->getStmtClass() == Address->getStmtClass()) {
      llvm::FoldingSetNodeID Found;
      S->Profile(Found, Context, true);
      All += Found == Wanted;
      (HasPassed ? CopiesAfter : CopiesBefore) += Found == Wanted && IsCopied;
    }
    const auto *Cast = dyn_cast<CastExpr>(S);
    const auto *Assignment = dyn_cast<BinaryOperator>(S);
    const bool PassesOn =
        isa<ParenExpr, MaterializeTemporaryExpr>(S) || isNote(S) ||
        (Cast && Cast->getCastKind() != CK_BitCast && Cast->getCastKind() != CK_PointerToBoolean);
    const bool Copies = isa<CallExpr, CXXConstructExpr, DeclStmt, InitListExpr>(S) ||
                        (isa<ReturnStmt>(S) && HasPassed);
    for (const Stmt *Child : S->children())
      if (Child)
        visit(Child, PassesOn ? IsCopied
                              : Copies || (Assignment && Assignment->getOpcode() == BO_Assign &&
                                           Child == Assignment->getRHS()));
  }

  const ASTContext &Context;
  const Expr *Address;
  llvm::FoldingSetNodeID Wanted;
  bool HasPassed = false;
};

// Returns whether the variable starts as the result of a call or of a cast, and not as a copy of a
// pointer that is kept elsewhere.
bool startsAsFreshStorage(const VarDecl &Variable) {
  const Expr *Value = Variable.getInit() ? Variable.getInit()->IgnoreParenImpCasts() : nullptr;
  return Value && Value->isPRValue() && isa<CallExpr, ExplicitCastExpr>(Value);
}

} // namespace

Effect effectOf(const Placement &Place) {
  const Expr *Address = bare(Place.Address);
  if (isFixedAddress(Address, 0))
    return Effect::Rebuilds;
  // Only a pointer of the class's own type can have the generation of the slot's last object.
  if (!isRelated(Address->getType()->getPointeeCXXRecordDecl(), Place.Class))
    return Place.IsResultUsed ? Effect::Begins : Effect::Rebuilds;
  const Uses Others(Place, Address);
  const auto *Name = dyn_cast<DeclRefExpr>(Address);
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  if (Variable && Variable->hasLocalStorage() && !isa<ParmVarDecl>(Variable) &&
      !Variable->getType()->isReferenceType() && !Name->refersToEnclosingVariableOrCapture()) {
    const bool IsUsed =
        Place.IsResultUsed || (Others.CopiesAfter && startsAsFreshStorage(*Variable));
    return IsUsed && !Others.CopiesBefore ? Effect::BeginsInVariable : Effect::Rebuilds;
  }
  return Place.IsResultUsed && !Others.All && !isa<DeclRefExpr, MemberExpr>(Address)
             ? Effect::Begins
             : Effect::Rebuilds;
}

} // namespace vptrsan
