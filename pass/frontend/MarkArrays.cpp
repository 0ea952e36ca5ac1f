// MarkArrays.cpp: adds notes where a function indexes an array of known size, or gives a member
// array to a string function. The notes go on the indices, because one on an element would lose its
// alignment and its aliasing rules.
#include "frontend/MarkArrays.h"
#include "frontend/FindArrays.h"
#include "frontend/Notes.h"
#include "frontend/StringFunctions.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace vptrsan {
namespace {

const UnaryOperator *asAddressOf(const Stmt *S) {
  const auto *Operator = dyn_cast_or_null<UnaryOperator>(S);
  return Operator && Operator->getOpcode() == UO_AddrOf ? Operator : nullptr;
}

class ArrayMarker {
public:
  ArrayMarker(ASTContext &Context, ClassDescriber &Describer)
      : Context(Context), Describer(Describer) {}

  void visitChildren(Stmt *S) {
    // A lambda's body is marked as a function of its own.
    if (!S || isa<ConstantExpr, LambdaExpr, UnaryExprOrTypeTraitExpr>(S) || declaresConstant(S) ||
        givesUpOnCalls(S))
      return;
    if (auto *Region = dyn_cast<CapturedStmt>(S)) // The body of an OpenMP directive is no child.
      visitChildren(Region->getCapturedStmt());
    for (Stmt *&Child : S->children())
      if (Child && !markIndices(Child, S))
        visitChildren(Child);
    if (auto *Call = dyn_cast<CallExpr>(S); Call && Call->getDirectCallee())
      markStrings(Call->getDirectCallee(), {Call->getArgs(), Call->getNumArgs()});
    else if (auto *Construction = dyn_cast<CXXConstructExpr>(S))
      markStrings(Construction->getConstructor(),
                  {Construction->getArgs(), Construction->getNumArgs()});
  }

  // Returns whether `Slot` holds an indexed array, which has then been dealt with.
  bool markIndices(Stmt *&Slot, const Stmt *Parent) {
    const std::optional<KnownArray> Array =
        isa<ArraySubscriptExpr, BinaryOperator, CXXOperatorCallExpr>(Slot)
            ? findArray(Slot, Context)
            : std::nullopt;
    if (!Array || Array->Indices.empty())
      return false;
    visitChildren(Array->Whole);
    for (Stmt **Index : Array->Indices)
      if (!markIndices(*Index, Slot))
        visitChildren(*Index);
    // A constant that leaves the array is on purpose if it only gives an address, as in
    // container_of.
    const auto *E = cast<Expr>(Slot);
    const bool IsAddress = !E->isGLValue() || E->getType()->isArrayType() || asAddressOf(Parent);
    if (Array->Offset && (IsAddress || (*Array->Offset >= 0 && *Array->Offset < Array->Size)))
      return true;
    for (Stmt **Index : ArrayRef(Array->Indices).drop_back())
      wrap(*Index, {tag::Role::EarlierIndex});
    wrap(*Array->Indices.back(), noteFor(*Array, tag::Role::LastIndex, Array->Indices.size() - 1));
    return true;
  }

private:
  // A note could turn the static initialization of a variable into a dynamic one.
  static bool declaresConstant(const Stmt *S) {
    const auto *Declarations = dyn_cast<DeclStmt>(S);
    return Declarations && llvm::any_of(Declarations->decls(), [](const Decl *D) {
             const auto *Variable = dyn_cast<VarDecl>(D);
             return Variable && (Variable->hasGlobalStorage() || Variable->isConstexpr());
           });
  }

  template <class Node> void wrap(Node *&Slot, const Note &What) {
    auto *Operand = cast<Expr>(Slot);
    Slot = passThroughNote(Context, Operand, What, Operand->getExprLoc());
  }

  Note noteFor(const KnownArray &Array, tag::Role Role, size_t Number) {
    return {Role, Array.Field ? Describer.tagOf(Array.Field->getParent()) : nullptr,
            llvm::formatv("{0} {1}", Number, Array.describe(Context))};
  }

  void markStrings(const FunctionDecl *Callee, MutableArrayRef<Expr *> Arguments) {
    for (const StringArgument &String : stringArgumentsOf(Callee, Arguments)) {
      const Expr *Named = Arguments[String.Index]->IgnoreParenCasts();
      markEnd(Callee, String, Arguments);
      // The struct that holds the string may be an element whose index is wrong.
      if (isa<MemberExpr>(Named) && Named->getType()->isArrayType() &&
          Arguments[String.Index]->getType()->isPointerType())
        wrap(Arguments[String.Index], {tag::Role::UsedString});
    }
  }

  // Redzones guard the arrays that are variables, so only members matter here.
  void markEnd(const FunctionDecl *Callee, const StringArgument &String,
               MutableArrayRef<Expr *> Arguments) {
    auto **Slot = reinterpret_cast<Stmt **>(&Arguments[String.Index]);
    while (asAddressOf(*Slot) || isa<ParenExpr>(*Slot) ||
           (isa<CastExpr>(*Slot) &&
            llvm::is_contained({CK_NoOp, CK_BitCast}, cast<CastExpr>(*Slot)->getCastKind())))
      Slot = &*(*Slot)->child_begin();
    const std::optional<KnownArray> Array = findString(*Slot, Context);
    if (!Array || !Array->Field || !Array->Start ||
        Array->ElementSize != characterSizeOf(Arguments[String.Index]) ||
        fitsLimit(*Array, String, Arguments))
      return;
    Note What = noteFor(*Array, tag::Role::StringArray, String.Use);
    What.Detail += llvm::formatv(" {0} {1}", plainNameOf(Callee), String.LeastResult);
    wrap(*Array->Start, What);
    if (const auto Limit = String.Limit)
      wrap(Arguments[*Limit], {tag::Role::StringLimit});
  }

  [[nodiscard]] int64_t characterSizeOf(const Expr *String) const {
    const QualType Character = String->getType()->getPointeeType();
    return !Character.isNull() && Character->isIntegerType()
               ? Context.getTypeSizeInChars(Character).getQuantity()
               : 0;
  }

  [[nodiscard]] bool fitsLimit(const KnownArray &Array, const StringArgument &String,
                               ArrayRef<Expr *> Arguments) const {
    Expr::EvalResult Limit;
    return String.Limit && Array.Offset == 0 &&
           Arguments[*String.Limit]->EvaluateAsInt(Limit, Context) &&
           Limit.Val.getInt().getLimitedValue() <=
               static_cast<uint64_t>(Array.Size / Array.ElementSize);
  }

  ASTContext &Context;
  ClassDescriber &Describer;
};

} // namespace

void markArrays(FunctionDecl *Function, ClassDescriber &Describer) {
  const auto OptsOut = [](const NoSanitizeAttr *Attribute) {
    return static_cast<bool>(Attribute->getMask() & SanitizerKind::ArrayBounds);
  };
  // Clang expects the body of a defaulted function to have its own shape.
  if (isStandard(Function) || Function->isDefaulted() ||
      llvm::any_of(Function->specific_attrs<NoSanitizeAttr>(), OptsOut))
    return;
  ArrayMarker Marker(Function->getASTContext(), Describer);
  Marker.visitChildren(Function->getBody());
  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (CXXCtorInitializer *Initializer : Constructor->inits())
      if (Initializer->isWritten())
        Marker.visitChildren(Initializer->getInit());
}

} // namespace vptrsan
