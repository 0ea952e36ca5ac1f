// MarkExpressions.cpp: makes facts about expressions visible in the IR, which has no trace of them.
#include "frontend/MarkExpressions.h"
#include "frontend/FindArrays.h"
#include "frontend/MarkArrays.h"
#include "frontend/MarkGenerations.h"
#include "frontend/TagContainers.h"
#include "frontend/TagLinkage.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace vptrsan {
namespace {

using tag::Role;

bool isInSystemHeader(const Decl *D) {
  return D->getASTContext().getSourceManager().isInSystemHeader(D->getLocation());
}

int64_t sizeOf(const CXXRecordDecl *Class) {
  return Class->getASTContext().getASTRecordLayout(Class).getSize().getQuantity();
}

bool isBytes(QualType Type) {
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  return Type->isArrayType() && (Element->isCharType() || Element->isStdByteType());
}

// A base, a member of a named class or a template's argument may be what a destroyed object had in
// the same place, and an access to it would then be taken for a use of that object.
bool holdsOnlyScalars(const CXXRecordDecl *Class) {
  return !Class->getNumBases() && llvm::all_of(Class->fields(), [&](const FieldDecl *Field) {
    const CXXRecordDecl *Held = Field->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    const auto IsBytes = [](const FieldDecl *Part) { return isBytes(Part->getType()); };
    return (Class->isUnion() || !Field->getType()->getAs<SubstTemplateTypeParmType>()) &&
           (!Held || (holdsOnlyScalars(Held) && (!Held->getIdentifier() || isStandard(Held) ||
                                                 llvm::all_of(Held->fields(), IsBytes))));
  });
}

// A pool builds such a class over a destroyed object to hold its link, and leaves the other bytes.
// A struct with an initializer but no link is more likely a base of that object.
bool isSlot(const CXXRecordDecl *Class) {
  const auto HasField = [&](const auto &Test) {
    return llvm::any_of(Class->fields(),
                        [&](const FieldDecl *Field) { return Test(Field->getType()); });
  };
  const auto IsLink = [&](QualType Type) {
    return declaresSameEntity(Type->getPointeeCXXRecordDecl(), Class);
  };
  return holdsOnlyScalars(Class) &&
         (Class->isUnion() || (HasField(isBytes) && (isMadeByStores(Class) || HasField(IsLink))));
}

} // namespace

// The registry knows a polymorphic object's class, which may be a derived one.
Attr *ExpressionMarker::plainTagOf(const CXXRecordDecl *Class) {
  return Class->isDynamicClass() ? nullptr : Describer.tagOf(Class->getDefinition());
}

Attr *ExpressionMarker::calleeTagOf(const CXXMethodDecl *Method) {
  const CXXRecordDecl *Class = Method->getParent();
  const unsigned Flags =
      isStandard(Class) && !Class->hasTrivialDestructor() ? VPTRSAN_PATH_CALLS_STANDARD : 0;
  return makeTag(Context, tag::Callee + Twine(Flags) + " " + Twine(hashOfName(shortNameOf(Class))) +
                              " " + Twine(sizeOf(Class)) + " " + shortNameOf(Class) +
                              "::" + Method->getNameAsString());
}

void ExpressionMarker::markCopy(CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  const unsigned Kind = Callee && Call->getNumArgs() >= 3 ? Callee->getMemoryFunctionKind() : 0;
  if (Kind != Builtin::BImemcpy && Kind != Builtin::BImemmove)
    return;
  Expr *To = Call->getArg(0);
  const CXXRecordDecl *Class = To->IgnoreParenCasts()->getType()->getPointeeCXXRecordDecl();
  if (Class && Class->hasDefinition() && Class->isDynamicClass())
    Call->setArg(0, passThroughNote(Context, To,
                                    {Role::CopyTarget, Describer.tagOf(Class->getDefinition())},
                                    Call->getExprLoc()));
}

void ExpressionMarker::markCast(CastExpr *Cast) {
  Expr *Operand = Cast->getSubExpr();
  const bool IsPointer = Cast->getType()->isPointerType();
  const CXXRecordDecl *Derived = IsPointer ? Cast->getType()->getPointeeCXXRecordDecl()
                                           : Cast->getType()->getAsCXXRecordDecl();
  // A note could turn the static initialization of a global into a dynamic one.
  if (!Derived || (!IsPointer && !Operand->isGLValue()) || (!Checks.Casts && !IsInFunction))
    return;
  Derived = Derived->getDefinition();
  const CXXRecordDecl *Base = Derived;
  int64_t Offset = 0;
  for (const CXXBaseSpecifier *Step : Cast->path()) {
    const CXXRecordDecl *Next = Step->getType()->getAsCXXRecordDecl()->getDefinition();
    Offset += Context.getASTRecordLayout(Base).getBaseClassOffset(Next).getQuantity();
    Base = Next;
  }
  if (Base->isDynamicClass() && (Checks.Casts || !isStandard(Derived)))
    Cast->setSubExpr(passThroughNote(Context, Operand,
                                     {Checks.Casts ? Role::Downcast : Role::QuietDowncast,
                                      Describer.tagOf(Derived), std::to_string(Offset)},
                                     Cast->getExprLoc()));
}

void ExpressionMarker::markMemberPointerCall(BinaryOperator *Selection) {
  Expr *Object = Selection->getLHS();
  const bool IsPointer = Selection->getOpcode() == BO_PtrMemI;
  const CXXRecordDecl *Class = IsPointer ? Object->getType()->getPointeeCXXRecordDecl()
                                         : Object->getType()->getAsCXXRecordDecl();
  if (Selection->getRHS()->getType()->isMemberFunctionPointerType() && Class &&
      Class->hasDefinition() && Class->isDynamicClass() && (IsPointer || Object->isGLValue()) &&
      IsInFunction)
    Selection->setLHS(passThroughNote(
        Context, Object, {Role::MemberPointerCall, Describer.tagOf(Class->getDefinition())},
        Selection->getExprLoc()));
}

// The pass sees every other operator new as a call.
void ExpressionMarker::markNew(CXXNewExpr *New) {
  const CXXRecordDecl *Class =
      New->getAllocatedType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!New->getOperatorNew() || !New->getOperatorNew()->isReservedGlobalPlacementOperator())
    return;
  // An array of bytes provides storage for objects that need no constructor.
  const bool IsStorage = New->isArray() && (New->getAllocatedType()->isCharType() ||
                                            New->getAllocatedType()->isStdByteType());
  const bool MayBeMarked = Class && (!Class->hasTrivialDestructor() || hasOwnOperatorDelete(Class));
  if (Class ? Class->isEmpty() || (!MayBeMarked && isSlot(Class)) : !IsStorage)
    return;
  int64_t Size = Context.getTypeSizeInChars(New->getAllocatedType()).getQuantity();
  uint64_t Pairing = 0;
  if (const std::optional<Expr *> Count = New->getArraySize(); Count && !isNote(*Count)) {
    if (Expr::EvalResult Known; (*Count)->EvaluateAsInt(Known, Context)) {
      Size *= Known.Val.getInt().getExtValue();
    } else {
      Pairing = New->getExprLoc().getRawEncoding();
      // Up to C++11, the length keeps its own type.
      Expr *Length = ImplicitCastExpr::Create(Context, Context.getSizeType(), CK_IntegralCast,
                                              *Count, nullptr, VK_PRValue, {});
      *New->children().begin() =
          passThroughNote(Context, Length, {Role::PlacedCount, nullptr, std::to_string(Pairing)},
                          New->getExprLoc());
    }
  }
  const bool IsRecorded =
      MayBeMarked && !New->isArray() && !Class->isDynamicClass() && !isStandard(Class);
  Expr *&Place = New->getPlacementArgs()[0];
  Place = passThroughNote(Context, Place,
                          {IsRecorded ? Role::RecordedPlacement : Role::Placement, nullptr,
                           llvm::formatv("{0} {1}", Size, Pairing)},
                          New->getExprLoc());
}

void ExpressionMarker::markDelete(CXXDeleteExpr *Delete) {
  const CXXRecordDecl *Class = Delete->getDestroyedType().isNull()
                                   ? nullptr
                                   : Delete->getDestroyedType()->getAsCXXRecordDecl();
  const FunctionDecl *Operator = Delete->getOperatorDelete();
  if (Delete->isArrayForm() || !isMarkable(Class) || Class->isDynamicClass() ||
      !isa_and_nonnull<CXXMethodDecl>(Operator) || Operator->isDestroyingOperatorDelete())
    return;
  *Delete->children().begin() = passThroughNote(
      Context, Delete->getArgument(), {Role::Deleted, plainTagOf(Class)}, Delete->getExprLoc());
}

void ExpressionMarker::markMember(MemberExpr *Member) {
  const ValueDecl *Named = Member->getMemberDecl();
  const auto *Class = dyn_cast<CXXRecordDecl>(Named->getDeclContext());
  Expr *Object = Member->getBase();
  if (!isMarkable(Class))
    return;
  // The layout of a class is on record only if something in the file carries the class's tag.
  if (isa<FieldDecl>(Named) && Class->isDynamicClass() && !isStandard(Class) &&
      !isa<CXXThisExpr>(Object->IgnoreParenImpCasts()))
    UsedClasses.insert(Class);
  // Clang reaches a bit-field at the start of a class with no step that would name the class. In a
  // constant expression, a note would keep an assignment from switching a union's active member.
  if (const auto *Field = dyn_cast<FieldDecl>(Named);
      Field && Field->isBitField() && Context.getFieldOffset(Field) < 64 && IsInFunction &&
      !Class->hasTrivialDestructor() && (Member->isArrow() || Object->isGLValue()) &&
      !(Class->hasConstexprDestructor() && liesInUnion(Object)))
    Member->setBase(
        passThroughNote(Context, Object,
                        {Role::BitField, nullptr,
                         llvm::formatv("{0} {1}", hashOfName(shortNameOf(Class)), sizeOf(Class))},
                        Member->getExprLoc()));
  // Up to C++17, a trivial destructor does not end an object's lifetime.
  if (isa<CXXDestructorDecl>(Named) && !Class->hasTrivialDestructor() &&
      (Member->isArrow() || Object->isGLValue()))
    Member->setBase(passThroughNote(Context, Object, {Role::Destroyed, plainTagOf(Class)},
                                    Member->getExprLoc()));
}

void ExpressionMarker::tagCallee(ValueDecl *Named) {
  auto *Function = dyn_cast<FunctionDecl>(Named);
  if (!Function || Function->isTemplated() || isNoteFunction(Function))
    return;
  tagStructsOf(Function, Describer);
  tagContainerMember(Function);
  if (!Context.getLangOpts().CPlusPlus || hasTag(Function, tag::Callee) ||
      hasTag(Function, tag::Own))
    return;
  const bool IsSystem = isInSystemHeader(Function->getFirstDecl());
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  const bool IsDefinedHere =
      (Function->isInlined() || Function->isDefined() || Function->isImplicitlyInstantiable()) &&
      Function->getTemplateSpecializationKind() != TSK_ExplicitInstantiationDeclaration;
  if (Method && Method->isImplicitObjectMemberFunction() && !Method->isVirtual() &&
      !isa<CXXConstructorDecl, CXXDestructorDecl>(Method) && isMarkable(Method->getParent()) &&
      !(IsSystem && IsDefinedHere))
    Function->addAttr(calleeTagOf(Method));
  if (!IsSystem && !IsDefinedHere && !Function->getBuiltinID())
    Function->addAttr(makeTag(Context, tag::Own));
}

void ExpressionMarker::markStatement(Stmt *S) {
  if (!S || isa<ConstantExpr>(S) || givesUpOnCalls(S))
    return;
  if (auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    for (Expr *Capture : Lambda->capture_inits())
      markStatement(Capture);
    return mark(Lambda->getCallOperator());
  }
  if (auto *Region = dyn_cast<CapturedStmt>(S)) // The body of an OpenMP directive is no child.
    markStatement(Region->getCapturedStmt());
  if (auto *Declarations = dyn_cast<DeclStmt>(S))
    for (Decl *Local : Declarations->decls())
      if (isa<CXXRecordDecl>(Local))
        mark(Local);
  for (Stmt *Child : S->children())
    markStatement(Child);
  if (auto *Call = dyn_cast<CallExpr>(S)) {
    markCopy(Call);
  } else if (auto *Cast = dyn_cast<CastExpr>(S); Cast && Cast->getCastKind() == CK_BaseToDerived) {
    markCast(Cast);
  } else if (auto *Selection = dyn_cast<BinaryOperator>(S); Selection && Selection->isPtrMemOp()) {
    markMemberPointerCall(Selection);
  } else if (auto *New = dyn_cast<CXXNewExpr>(S)) {
    markNew(New);
  } else if (auto *Delete = dyn_cast<CXXDeleteExpr>(S)) {
    markDelete(Delete);
  } else if (auto *Member = dyn_cast<MemberExpr>(S)) {
    markMember(Member);
    tagCallee(Member->getMemberDecl());
  } else if (auto *Name = dyn_cast<DeclRefExpr>(S)) {
    tagCallee(Name->getDecl());
  } else if (auto *Construction = dyn_cast<CXXConstructExpr>(S)) {
    tagCallee(Construction->getConstructor());
  } else if (auto *Initializer = dyn_cast<CXXDefaultInitExpr>(S)) {
    markStatement(Initializer->getExpr());
  } else if (auto *Argument = dyn_cast<CXXDefaultArgExpr>(S)) {
    markStatement(Argument->getExpr());
  }
}

void ExpressionMarker::addDestructorNotes(const CXXDestructorDecl *Destructor,
                                          SmallVectorImpl<Note> &Notes) {
  const CXXRecordDecl *Class = Destructor->getParent();
  if (!isMarkable(Class) || isStandard(Class) || Destructor->isTrivial())
    return;
  if (Destructor->isUserProvided() && !Class->isDynamicClass())
    Notes.push_back({Role::DestructorEntry, plainTagOf(Class)});
  if (isInSystemHeader(Class))
    return;
  // A member needs a mark only if code that could use it runs after its destructor.
  bool CodeFollows = llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
    return Describer.Facts.destructorRunsOwnCode(Base.getType());
  });
  for (const FieldDecl *Field : Class->fields()) {
    const CXXRecordDecl *Held = Field->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (CodeFollows && isMarkable(Held) && !Held->hasTrivialDestructor())
      Notes.push_back({Role::DestroyedMember, plainTagOf(Held),
                       llvm::formatv("{0} {1} {2}", Context.getFieldOffset(Field) / 8,
                                     Context.getTypeSizeInChars(Field->getType()).getQuantity(),
                                     sizeOf(Held))});
    CodeFollows = CodeFollows || Describer.Facts.destructorRunsOwnCode(Field->getType());
  }
}

void ExpressionMarker::markFunction(FunctionDecl *Function) {
  if (!Function->doesThisDeclarationHaveABody() || Function->isConsteval())
    return;
  tagStructsOf(Function, Describer);
  tagContainerMember(Function);
  if (Checks.Recycled)
    markGenerations(Function, Describer);
  ExpressionMarker Inner(Context, Describer, Checks);
  Inner.IsInFunction = true;
  Inner.markStatement(Function->getBody());
  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (CXXCtorInitializer *Initializer : Constructor->inits())
      Inner.markStatement(Initializer->getInit());
  markArrays(Function, Describer);
  SmallVector<Note> Notes;
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(Function))
    addDestructorNotes(Destructor, Notes);
  // Clang expects the body of a defaulted function to have its own shape.
  if (!Function->isDefaulted())
    for (const CXXRecordDecl *Class : Inner.UsedClasses)
      Notes.push_back({Role::UsedClass, Describer.tagOf(Class)});
  prependNotes(Function, Notes);
}

void ExpressionMarker::mark(Decl *D) {
  if (D->isInvalidDecl() || D->isTemplated())
    return;
  if (auto *Function = dyn_cast<FunctionDecl>(D)) {
    markFunction(Function);
  } else if (auto *Friend = dyn_cast<FriendDecl>(D); Friend && Friend->getFriendDecl()) {
    mark(Friend->getFriendDecl());
  } else if (auto *Variable = dyn_cast<VarDecl>(D)) {
    if (Checks.Recycled)
      markGenerations(Variable, Describer);
    markStatement(Variable->getInit());
    if (Context.getLangOpts().CPlusPlus)
      annotateGlobal(Variable);
  } else if (auto *Member = dyn_cast<FieldDecl>(D)) {
    markStatement(Member->getInClassInitializer());
  } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(D)) {
    for (Decl *Inner : cast<DeclContext>(D)->noload_decls())
      mark(Inner);
  }
}

} // namespace vptrsan
