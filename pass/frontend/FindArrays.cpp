// FindArrays.cpp: finds the array that an expression points into, if the source shows its size.
#include "frontend/FindArrays.h"
#include "frontend/ClassFacts.h"
#include "frontend/Notes.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace vptrsan {
namespace {

Stmt *&childAt(Stmt *S, unsigned Index) { return *std::next(S->child_begin(), Index); }

// Returns the built-in array that a std::array wraps. Any other type is returned as it is.
QualType unwrapArray(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const bool Wraps = Class && isStandard(Class) && shortNameOf(Class) == "array" &&
                     Class->hasDefinition() && !Class->field_empty();
  return Wraps ? Class->field_begin()->getType() : Type;
}

bool endsItsStruct(const FieldDecl *Field, const ASTContext &Context) {
  return llvm::all_of(Field->getParent()->fields(), [&](const FieldDecl *Other) {
    return Other->getFieldIndex() <= Field->getFieldIndex() || Other->isZeroSize(Context) ||
           Other->getType()->isIncompleteArrayType() || !Context.getTypeSize(Other->getType());
  });
}

// Returns the variable that `Object` names, unless the linker may give it another size.
const VarDecl *fixedVariableOf(const Expr *Object) {
  Object = Object->IgnoreParenImpCasts();
  const auto *Name = dyn_cast<DeclRefExpr>(Object);
  const auto *Member = dyn_cast<MemberExpr>(Object);
  const auto *Variable = dyn_cast_or_null<VarDecl>(Name     ? Name->getDecl()
                                                   : Member ? Member->getMemberDecl()
                                                            : nullptr);
  return Variable && !Variable->getType()->isReferenceType() && !Variable->isWeak() &&
                 !Variable->hasAttr<SectionAttr>() && !Variable->hasAttr<AliasAttr>()
             ? Variable
             : nullptr;
}

std::optional<KnownArray> arrayNamedBy(Expr *Whole, const ASTContext &Context) {
  Whole = Whole->IgnoreParenImpCasts();
  const ConstantArrayType *Type = Context.getAsConstantArrayType(unwrapArray(Whole->getType()));
  if (!Type || Type->isIncompleteType() || Context.getConstantArrayElementCount(Type) < 2 ||
      Whole->getType().hasAddressSpace())
    return std::nullopt;
  KnownArray Array;
  Array.Whole = Whole;
  Array.Size = Context.getTypeSizeInChars(Type).getQuantity();
  Array.ElementSize = Context.getTypeSizeInChars(Context.getBaseElementType(Type)).getQuantity();
  const VarDecl *Variable = fixedVariableOf(Whole);
  if (const auto *Member = dyn_cast<MemberExpr>(Whole); Member && !Variable) {
    Array.Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    if (!Array.Field || Array.Field->getType()->isReferenceType() || liesInUnion(Member))
      return std::nullopt;
    if (!endsItsStruct(Array.Field, Context))
      return Array.ElementSize ? std::optional(Array) : std::nullopt;
    // A trailing array cannot go on past the variable that it ends.
    Variable = Member->isArrow() ? nullptr : fixedVariableOf(Member->getBase());
    const RecordDecl *Own = Variable ? Variable->getType()->getAsRecordDecl() : nullptr;
    if (!Own || Own->getDefinition() != Array.Field->getParent() || Own->hasFlexibleArrayMember())
      return std::nullopt;
    Array.Field = nullptr;
  }
  if (!Variable || !Array.ElementSize)
    return std::nullopt;
  Array.Kind = Variable->hasGlobalStorage() ? VPTRSAN_ARRAY_GLOBAL : VPTRSAN_ARRAY_LOCAL;
  return Array;
}

std::optional<KnownArray> withIndex(std::optional<KnownArray> Array, Stmt *&Slot, QualType Element,
                                    int Sign, const ASTContext &Context) {
  const auto *Index = cast<Expr>(Slot);
  if (!Array || !Index->getType()->isIntegerType() || Index->getType()->isBitIntType() ||
      Context.getIntWidth(Index->getType()) > 64 || !Element->isConstantSizeType())
    return std::nullopt;
  Array->Indices.push_back(&Slot);
  Expr::EvalResult Known;
  if (Array->Offset && Index->EvaluateAsInt(Known, Context) &&
      Known.Val.getInt().getSignificantBits() <= 32)
    Array->Offset = *Array->Offset + Sign * Known.Val.getInt().getExtValue() *
                                         Context.getTypeSizeInChars(Element).getQuantity();
  else
    Array->Offset = std::nullopt;
  return Array;
}

} // namespace

bool liesInUnion(const Expr *Object) {
  Object = Object->IgnoreParenImpCasts();
  if (isNote(Object))
    return liesInUnion(cast<CallExpr>(Object)->getArg(0));
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Object))
    return Element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType() &&
           liesInUnion(Element->getBase());
  const auto *Member = dyn_cast<MemberExpr>(Object);
  const auto *Field = Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  return Field &&
         (Field->getParent()->isUnion() || (!Member->isArrow() && liesInUnion(Member->getBase())));
}

std::string KnownArray::describe(const ASTContext &Context) const {
  const auto *Member = dyn_cast<MemberExpr>(Whole);
  const NamedDecl *Named = Member ? Member->getMemberDecl() : cast<DeclRefExpr>(Whole)->getDecl();
  return llvm::formatv("{0} {1} {2} {3} {4}", static_cast<int>(Kind),
                       Field ? Context.getFieldOffset(Field) / 8 : 0, Size, ElementSize,
                       Named->getName());
}

std::optional<KnownArray> findArray(Stmt *&Slot, const ASTContext &Context) {
  auto *E = cast<Expr>(Slot);
  const auto *Cast = dyn_cast<ImplicitCastExpr>(E);
  if (isa<ParenExpr>(E) || (Cast && Cast->getCastKind() == CK_NoOp))
    return findArray(childAt(E, 0), Context);
  if (Cast && Cast->getCastKind() == CK_ArrayToPointerDecay) {
    if (isa<ArraySubscriptExpr>(Cast->getSubExpr()->IgnoreParens()))
      return findArray(childAt(E, 0), Context); // It is a row.
    std::optional<KnownArray> Array = arrayNamedBy(E, Context);
    if (Array)
      Array->Start = &Slot;
    return Array;
  }
  const auto *Sum = dyn_cast<BinaryOperator>(E);
  if (isa<ArraySubscriptExpr>(E) || (Sum && Sum->isAdditiveOp() && E->getType()->isPointerType())) {
    const unsigned Pointer = cast<Expr>(childAt(E, 0))->getType()->isPointerType() ? 0 : 1;
    const QualType Element = cast<Expr>(childAt(E, Pointer))->getType()->getPointeeType();
    // An element that is itself a pointer leads to another array.
    if (Element.isNull() || cast<Expr>(childAt(E, Pointer))->isGLValue())
      return std::nullopt;
    return withIndex(findArray(childAt(E, Pointer), Context), childAt(E, 1 - Pointer), Element,
                     Sum && Sum->getOpcode() == BO_Sub ? -1 : 1, Context);
  }
  auto *Call = dyn_cast<CXXOperatorCallExpr>(E);
  if (Call && Call->getOperator() == OO_Subscript && Call->getNumArgs() == 2 && Call->isGLValue())
    return withIndex(arrayNamedBy(Call->getArg(0), Context), childAt(E, 2), E->getType(), 1,
                     Context);
  return std::nullopt;
}

std::optional<KnownArray> findString(Stmt *&Slot, const ASTContext &Context) {
  const auto *Call = dyn_cast<CXXMemberCallExpr>(Slot);
  if (!Call || !Call->getMethodDecl() || Call->getMethodDecl()->getNameAsString() != "data")
    return findArray(Slot, Context);
  std::optional<KnownArray> Array = arrayNamedBy(Call->getImplicitObjectArgument(), Context);
  if (Array)
    Array->Start = &Slot;
  return Array;
}

} // namespace vptrsan
