// ClassFacts.cpp: answers the questions about a class that decide how its destruction is checked.
#include "frontend/ClassFacts.h"
#include "ClassRecord.h"
#include "frontend/Notes.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;

namespace vptrsan {
namespace {

constexpr size_t MaxNestedClasses = 48;

const CXXRecordDecl *elementClassOf(QualType Type) {
  return Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
}

// Calls `Visit` with each type among the template arguments of the class and of those around it.
void forEachTypeArgument(const CXXRecordDecl *Class, llvm::function_ref<void(QualType)> Visit) {
  for (const DeclContext *Scope = Class; Scope; Scope = Scope->getParent())
    if (const auto *Instance = dyn_cast<ClassTemplateSpecializationDecl>(Scope))
      for (const TemplateArgument &Outer : Instance->getTemplateArgs().asArray())
        for (const TemplateArgument &Argument :
             Outer.getKind() == TemplateArgument::Pack ? Outer.getPackAsArray() : ArrayRef(Outer))
          if (Argument.getKind() == TemplateArgument::Type)
            Visit(Argument.getAsType());
}

// Which code can know a class's definition, from the most code to the least.
enum class Reach : uint8_t { System, Project, OneFile };

Reach reachOf(const CXXRecordDecl *Class, llvm::SmallPtrSetImpl<const Decl *> &Seen) {
  if (!Class || !Class->hasDefinition() || !Seen.insert(Class).second)
    return Reach::System;
  const CXXRecordDecl *Pattern = Class->getTemplateInstantiationPattern();
  const CXXRecordDecl *Written = Pattern ? Pattern : Class->getDefinition();
  const ASTContext &Context = Class->getASTContext();
  const SourceManager &Sources = Context.getSourceManager();
  // The main file of a precompiled header or of a module is shared like any header.
  const bool IsOwnFile = Context.TUKind == TU_Complete && !Written->isFromASTFile() &&
                         !Context.getCurrentNamedModule() &&
                         Sources.isInMainFile(Written->getLocation());
  Reach Least = IsOwnFile                                          ? Reach::OneFile
                : Sources.isInSystemHeader(Written->getLocation()) ? Reach::System
                                                                   : Reach::Project;
  forEachTypeArgument(Class, [&](QualType Argument) {
    Least = std::max(Least, reachOf(elementClassOf(Argument), Seen));
  });
  return Least;
}

// A standard class may own an object of a derived class through a pointer.
bool hasVirtualDestructor(const CXXRecordDecl *Class) {
  return Class && Class->hasDefinition() && Class->getDestructor() &&
         Class->getDestructor()->isVirtual();
}

// The statements that this plugin adds do not count.
bool hasEmptyBody(const FunctionDecl *Function) {
  const auto *Body = dyn_cast_or_null<CompoundStmt>(Function->getBody());
  return Body &&
         llvm::all_of(Body->body(), [](const Stmt *S) { return isa<NullStmt>(S) || isNote(S); });
}

// A smart pointer may have a deleter, which is code that destructorRunsOwnCode does not see.
bool isSmartPointer(const CXXRecordDecl *Class) {
  return llvm::is_contained({"shared_ptr", "weak_ptr", "unique_ptr"}, shortNameOf(Class));
}

} // namespace

bool isStandard(const Decl *D) {
  const NamespaceDecl *Outermost = nullptr;
  for (const DeclContext *DC = D->getDeclContext(); DC; DC = DC->getParent())
    if (const auto *Namespace = dyn_cast<NamespaceDecl>(DC))
      Outermost = Namespace;
  return Outermost && (Outermost->getName() == "std" || Outermost->getName() == "__gnu_cxx");
}

StringRef shortNameOf(const RecordDecl *Class) {
  if (Class->getIdentifier())
    return Class->getName();
  const TypedefNameDecl *Alias = Class->getTypedefNameForAnonDecl();
  return Alias ? Alias->getName() : "";
}

bool hasVptr(const RecordDecl *Class) {
  const auto *Cxx = dyn_cast<CXXRecordDecl>(Class);
  return Cxx && Cxx->isDynamicClass();
}

bool isMarkable(const CXXRecordDecl *Class) {
  return Class && Class->hasDefinition() && !Class->isInvalidDecl() && !Class->isEmpty() &&
         !Class->isUnion() && !Class->isDependentContext() && !shortNameOf(Class).empty();
}

bool isMadeByStores(const CXXRecordDecl *Class) {
  if (isStandard(Class))
    return llvm::any_of(Class->fields(),
                        [](const FieldDecl *Field) { return Field->getAccess() == AS_public; });
  return !Class->isDynamicClass() && !Class->hasUserDeclaredConstructor() &&
         !Class->hasInClassInitializer();
}

bool hasOwnOperatorDelete(const CXXRecordDecl *Class) {
  const DeclarationName Name =
      Class->getASTContext().DeclarationNames.getCXXOperatorName(OO_Delete);
  return !Class->lookup(Name).empty() || llvm::any_of(Class->bases(), [](const auto &Base) {
    return hasOwnOperatorDelete(elementClassOf(Base.getType()));
  });
}

bool ClassFacts::destructorRunsOwnCode(QualType Type) {
  const CXXRecordDecl *Class = elementClassOf(Type);
  return Class && classRunsOwnCode(Class);
}

bool ClassFacts::classRunsOwnCode(const CXXRecordDecl *Class) {
  if (!Class->hasDefinition()) // As for the pointee of a unique_ptr.
    return true;
  Class = Class->getDefinition();
  if (const auto [Entry, IsNew] = RunsOwnCode.try_emplace(Class, false); !IsNew)
    return Entry->second;
  if (Class->hasTrivialDestructor())
    return false;
  bool Runs = false;
  if (isStandard(Class)) {
    // These hold an object of any type, or wait for any code.
    Runs = llvm::is_contained({"function", "any", "jthread", "future"}, shortNameOf(Class));
    forEachTypeArgument(Class, [&](QualType Held) {
      Runs = Runs || destructorRunsOwnCode(Held) || hasVirtualDestructor(elementClassOf(Held));
    });
  } else {
    const CXXDestructorDecl *Destructor = Class->getDestructor();
    const auto PartRuns = [&](const auto &Part) { return destructorRunsOwnCode(Part.getType()); };
    Runs = (Destructor && Destructor->isUserProvided() && !hasEmptyBody(Destructor)) ||
           llvm::any_of(Class->bases(), PartRuns) ||
           llvm::any_of(Class->fields(), [&](const FieldDecl *Field) { return PartRuns(*Field); });
  }
  return RunsOwnCode[Class] = Runs;
}

uint8_t ClassFacts::flagsOf(const CXXRecordDecl *Class) {
  llvm::SmallPtrSet<const Decl *, 8> Seen;
  const Reach Known = reachOf(Class, Seen);
  const bool MayRelease = !Class->isDynamicClass() && !isStandard(Class) && classRunsOwnCode(Class);
  const bool MayUnmap = isStandard(Class) && (isSmartPointer(Class) || classRunsOwnCode(Class));
  return (Class->isExternallyVisible() ? 0 : VPTRSAN_CLASS_IS_INTERNAL) |
         (isMadeByStores(Class) ? VPTRSAN_CLASS_IS_AGGREGATE : 0) |
         (isStandard(Class) ? VPTRSAN_CLASS_IS_STANDARD : 0) |
         (Known == Reach::OneFile ? VPTRSAN_CLASS_IS_PRIVATE : 0) |
         (Known == Reach::System ? VPTRSAN_CLASS_IS_SYSTEM : 0) |
         (MayRelease ? VPTRSAN_CLASS_MAY_RELEASE_ITSELF : 0) |
         (MayUnmap ? VPTRSAN_CLASS_MAY_UNMAP_ITSELF : 0);
}

ArrayRef<uint32_t> ClassFacts::nestedIn(QualType Type) {
  const CXXRecordDecl *Class = elementClassOf(Type);
  if (!Class || !Class->hasDefinition() || Class->isEmpty())
    return {};
  const auto [Entry, IsNew] = Nested.try_emplace(Class->getDefinition());
  SmallVector<uint32_t> &Hashes = Entry->second;
  if (!IsNew)
    return Hashes;
  if (isMarkable(Class))
    Hashes.push_back(hashOfName(shortNameOf(Class)));
  const auto Add = [&](QualType Part) {
    for (const uint32_t Hash : nestedIn(Part))
      if (Hashes.size() < MaxNestedClasses && !llvm::is_contained(Hashes, Hash))
        Hashes.push_back(Hash);
  };
  for (const CXXBaseSpecifier &Base : Class->bases())
    Add(Base.getType());
  for (const FieldDecl *Field : Class->fields())
    Add(Field->getType());
  return Hashes;
}

} // namespace vptrsan
