// TagContainers.cpp: tags the member functions of the standard containers whose layout the runtime
// knows.
#include "frontend/TagContainers.h"
#include "Tags.h"
#include "frontend/DescribeClass.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace vptrsan {
namespace {

using tag::Operation;

// libc++ can be configured to keep a long string's pointer first.
bool hasAlternateLayout(const CXXRecordDecl *String) {
  return String->getASTContext()
      .Idents.get("_LIBCPP_ABI_ALTERNATE_STRING_LAYOUT")
      .hadMacroDefinition();
}

bool isContainer(const CXXRecordDecl *Class) {
  return isa<ClassTemplateSpecializationDecl>(Class) && !Class->isDependentContext() &&
         Class->isInStdNamespace() &&
         llvm::is_contained({"vector", "basic_string", "deque"}, Class->getName());
}

std::optional<vptrsan_container_layout> layoutOf(const CXXRecordDecl *Class) {
  const auto *Instance = cast<ClassTemplateSpecializationDecl>(Class);
  const auto *Scope = dyn_cast<NamespaceDecl>(Class->getDeclContext());
  if (!Scope || Instance->isExplicitSpecialization())
    return std::nullopt;
  // Another allocator may have fancy pointers, or hand the storage on with poison still in it.
  const ArrayRef<TemplateArgument> Arguments = Instance->getTemplateArgs().asArray();
  const CXXRecordDecl *Allocator = Arguments.back().getAsType()->getAsCXXRecordDecl();
  if (!Allocator || !Allocator->isInStdNamespace() || Allocator->getName() != "allocator")
    return std::nullopt;
  // The inline namespace names the ABI. Debug modes and unstable ABIs have other ones.
  const bool IsLlvm = Scope->getName() == "__1";
  if (Class->getName() == "vector" && (IsLlvm || Scope->getName() == "std") &&
      !Arguments[0].getAsType()->isBooleanType())
    return VPTRSAN_CONTAINER_VECTOR;
  if (Class->getName() == "basic_string" && Scope->getName() == "__cxx11")
    return VPTRSAN_CONTAINER_GNU_STRING;
  if (Class->getName() == "basic_string" && IsLlvm && !hasAlternateLayout(Class))
    return VPTRSAN_CONTAINER_LLVM_STRING;
  if (Class->getName() == "deque" && IsLlvm)
    return VPTRSAN_CONTAINER_LLVM_DEQUE;
  return std::nullopt;
}

QualType elementOf(const CXXRecordDecl *Class) {
  return cast<ClassTemplateSpecializationDecl>(Class)->getTemplateArgs()[0].getAsType();
}

bool takesOwnClass(const CXXMethodDecl *Method) {
  const QualType First = Method->getNumParams() ? Method->getParamDecl(0)->getType() : QualType();
  return !First.isNull() && First->isRValueReferenceType() &&
         declaresSameEntity(First->getPointeeCXXRecordDecl(), Method->getParent());
}

// A vector's constructor templates take ranges, whose length may not be known beforehand.
bool mayLeaveCapacity(const CXXMethodDecl *Constructor) {
  const StringRef Class = Constructor->getParent()->getName();
  return takesOwnClass(Constructor) || Class == "deque" ||
         (Class == "vector" && Constructor->getPrimaryTemplate());
}

Operation operationOf(const CXXMethodDecl *Method) {
  const std::string Name = Method->getNameAsString();
  if (Method->getParent()->getName() == "basic_string" && (Name == "operator[]" || Name == "back"))
    return Name == "back" ? Operation::GetsLast : Operation::Indexes;
  if (isa<CXXConstructorDecl>(Method))
    return mayLeaveCapacity(Method) ? Operation::Adopts : Operation::Other;
  if (!Method->isInstance() || Method->isConst() || isa<CXXDestructorDecl>(Method) ||
      Method->getAccess() != AS_public ||
      llvm::is_contained(
          {"operator[]", "at", "front", "back", "data", "begin", "end", "rbegin", "rend"}, Name))
    return Operation::Other;
  if (Name == "push_back" || Name == "emplace_back" ||
      (Name == "operator+=" && Method->getParamDecl(0)->getType()->isAnyCharacterType()))
    return Operation::Appends;
  if (Method->getParent()->getName() == "vector" && (Name == "pop_back" || Name == "erase") &&
      (elementOf(Method->getParent())->isIncompleteType() ||
       elementOf(Method->getParent()).isDestructedType()))
    return Operation::DestroysLast;
  if (llvm::is_contained({"pop_back", "pop_front", "clear", "erase"}, Name))
    return Operation::Removes;
  return Name == "swap" ? Operation::Swaps : Operation::Changes;
}

vptrsan_container_type typeOf(const CXXRecordDecl *Class, vptrsan_container_layout Layout) {
  const QualType Element = elementOf(Class);
  // A vector's element may be incomplete until the end of the file. A size of 0 stands for that.
  const int64_t Size = Element->isIncompleteType()
                           ? 0
                           : Class->getASTContext().getTypeSizeInChars(Element).getQuantity();
  return Layout + VPTRSAN_CONTAINER_LAYOUTS * Size;
}

// When a vector of libc++ grows, it moves the containers in it with memcpy. Returns their type.
std::optional<vptrsan_container_type> relocatedTypeOf(const CXXMethodDecl *Method) {
  const CXXRecordDecl *Class = Method->getParent();
  const CXXRecordDecl *Element = elementOf(Class)->getAsCXXRecordDecl();
  if (Class->getName() != "vector" || !Class->getDeclContext()->isInlineNamespace() || !Element ||
      !isContainer(Element) || takesOwnClass(Method))
    return std::nullopt;
  const std::optional<vptrsan_container_layout> Layout = layoutOf(Element);
  return Layout ? std::optional(typeOf(Element, *Layout)) : std::nullopt;
}

std::string describeMember(const CXXMethodDecl *Method) {
  const CXXRecordDecl *Class = Method->getParent();
  const std::optional<vptrsan_container_layout> Layout = layoutOf(Class);
  if (!Layout)
    return llvm::formatv("{0}0 0 0", static_cast<char>(Operation::Other));
  const Operation Does =
      Layout == VPTRSAN_CONTAINER_LLVM_STRING && Method->getNameAsString() == "pop_back"
          ? Operation::RemovesLast
          : operationOf(Method);
  return llvm::formatv("{0}{1} {2} {3}", static_cast<char>(Does), typeOf(Class, *Layout),
                       llvm::xxh3_64bits(elementOf(Class).getAsString()) + *Layout,
                       relocatedTypeOf(Method).value_or(0));
}

} // namespace

void tagContainerMember(FunctionDecl *Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  if (!Method || !isContainer(Method->getParent()) || hasTag(Function, tag::Container))
    return;
  Attr *Tag = makeTag(Function->getASTContext(), tag::Container + describeMember(Method));
  for (FunctionDecl *Declaration : Function->redecls())
    Declaration->addAttr(Tag);
}

} // namespace vptrsan
