// TagLinkage.cpp: tells the pass what it needs in order to check what source files share.
#include "frontend/TagLinkage.h"
#include "Tags.h"
#include "frontend/Notes.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace vptrsan {
namespace {

// Polymorphic classes are compared where an object is used, and the standard library keeps its own
// layouts stable.
const RecordDecl *comparedStructOf(const Type *Named) {
  const RecordDecl *Struct = Named->getAsRecordDecl();
  Struct = Struct ? Struct->getDefinition() : nullptr;
  for (const DeclContext *Scope = Struct; Scope; Scope = Scope->getParent())
    if (const auto *Outer = dyn_cast<RecordDecl>(Scope); Outer && !Outer->isCompleteDefinition())
      return nullptr;
  return Struct && !Struct->isInvalidDecl() && !hasVptr(Struct) && !isStandard(Struct) &&
                 !shortNameOf(Struct).empty() && Struct->getLocation().isValid() &&
                 (!Struct->field_empty() ||
                  (isa<CXXRecordDecl>(Struct) && !cast<CXXRecordDecl>(Struct)->isEmpty()))
             ? Struct
             : nullptr;
}

// A class that is meant to be usable before start-up has a constructor that writes nothing.
bool writesNothing(const Expr *Initializer) {
  const auto *Construction = dyn_cast<CXXConstructExpr>(Initializer->IgnoreImplicit());
  if (!Construction || Construction->requiresZeroInitialization())
    return false;
  const CXXConstructorDecl *Constructor = Construction->getConstructor();
  if (Constructor->isTrivial())
    return Constructor->isDefaultConstructor();
  const FunctionDecl *Definition = nullptr;
  const FunctionDecl *Pattern = Constructor->getTemplateInstantiationPattern();
  const Stmt *Body = Constructor->getBody(Definition);
  if (!Body && Pattern)
    Body = Pattern->getBody(Definition);
  return Body && !Constructor->getParent()->isDynamicClass() &&
         llvm::all_of(Body->children(),
                      [](const Stmt *S) { return isa<NullStmt>(S) || isNote(S); }) &&
         llvm::all_of(
             cast<CXXConstructorDecl>(Definition)->inits(),
             [](const CXXCtorInitializer *Part) { return writesNothing(Part->getInit()); });
}

// Until its initializer runs, a variable without a constructor holds zeroes. A program may test for
// those on purpose, but not in a constant that it offers to other files, unless that is a flag. A
// template's constant may be read only to have it instantiated.
bool needsInitializer(const VarDecl *Variable) {
  const Type *Element = Variable->getType()->getBaseElementTypeUnsafe();
  const CXXRecordDecl *Class = Element->getAsCXXRecordDecl();
  if (Class && (!Class->isAggregate() || !Class->isTrivial()))
    return true;
  return Variable->getType().isConstant(Variable->getASTContext()) &&
         Variable->isExternallyVisible() && !Element->isBooleanType() &&
         !Element->isPointerType() &&
         !isTemplateInstantiation(Variable->getTemplateSpecializationKind());
}

} // namespace

void tagStructsOf(FunctionDecl *Function, ClassDescriber &Describer) {
  if (Function->isTemplated() || Function->getBuiltinID() || Function->isInvalidDecl() ||
      hasTag(Function, tag::Takes) || !Function->isExternallyVisible())
    return;
  llvm::SmallDenseMap<const RecordDecl *, unsigned, 4> Flags;
  SmallVector<const RecordDecl *, 4> Structs;
  const auto Add = [&](const Type *Taken, unsigned How) {
    for (; Taken->isPointerType() || Taken->isReferenceType(); How &= ~VPTRSAN_TAKER_COPIES)
      Taken = Taken->getPointeeType().getTypePtr();
    if (const RecordDecl *Struct = comparedStructOf(Taken->getBaseElementTypeUnsafe())) {
      if (!Flags.contains(Struct))
        Structs.push_back(Struct);
      Flags[Struct] |= How;
    }
  };
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Function); Method && Method->isInstance())
    Add(Method->getThisType().getTypePtr(),
        isa<CXXConstructorDecl, CXXDestructorDecl>(Method) ? VPTRSAN_TAKER_BUILDS : 0);
  Add(Function->getReturnType().getTypePtr(), VPTRSAN_TAKER_COPIES);
  for (const ParmVarDecl *Parameter : Function->parameters())
    Add(Parameter->getType().getTypePtr(), VPTRSAN_TAKER_COPIES);
  for (const RecordDecl *Struct : Structs)
    Function->addAttr(Describer.takesTagOf(Struct, Flags[Struct]));
}

void annotateGlobal(VarDecl *Variable) {
  ASTContext &Context = Variable->getASTContext();
  const Expr *Initializer = Variable->getInit();
  if (!Initializer || !Variable->isFileVarDecl() || Variable->getTLSKind() || Variable->isWeak() ||
      Variable->isThisDeclarationADefinition() != VarDecl::Definition ||
      Variable->getType()->isReferenceType() || Initializer->isValueDependent())
    return;
  const CXXRecordDecl *Class =
      Variable->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (Class && Class->isEmpty())
    return;
  const bool IsDynamic = !Variable->hasConstantInitialization() && !writesNothing(Initializer) &&
                         !Initializer->isConstantInitializer(Context, /*ForRef=*/false) &&
                         !Variable->evaluateValue();
  unsigned Flags = Variable->needsDestruction(Context) ? VPTRSAN_GLOBAL_IS_BUILT_ONCE : 0;
  if (IsDynamic)
    Flags |= VPTRSAN_GLOBAL_IS_DYNAMIC;
  if (IsDynamic && needsInitializer(Variable))
    Flags |= VPTRSAN_GLOBAL_NEEDS_INITIALIZER |
             (Variable->getType().isConstQualified() ? 0 : VPTRSAN_GLOBAL_IS_BUILT_ONCE);
  if (Flags)
    Variable->addAttr(AnnotateAttr::CreateImplicit(Context, (tag::Global + Twine(Flags)).str(),
                                                   nullptr, 0, Variable->getSourceRange()));
}

} // namespace vptrsan
