// DescribeClass.h: reads a class's layout from the AST.
#pragma once
#include "ClassRecord.h"
#include "frontend/ClassFacts.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"
#include "llvm/Config/llvm-config.h"
#include <map>

namespace vptrsan {

#if LLVM_VERSION_MAJOR >= 19
using TagAttr = clang::OMPAssumeAttr;
#else
using TagAttr = clang::AssumptionAttr;
#endif

// Returns an attribute that carries `Text` to the pass, as Tags.h describes.
clang::Attr *makeTag(clang::ASTContext &Context, const llvm::Twine &Text);

// Returns whether the declaration has a tag that starts with `Prefix`.
bool hasTag(const clang::Decl *D, llvm::StringRef Prefix);

class ClassDescriber {
public:
  explicit ClassDescriber(clang::ASTContext &Context);

  // Returns the tag::Class or the tag::PlainClass of a complete class, or of a struct in C.
  clang::Attr *tagOf(const clang::RecordDecl *Class);
  // Returns the tag::Takes of a complete class without a vptr.
  clang::Attr *takesTagOf(const clang::RecordDecl *Class, unsigned TakerFlags);

  ClassFacts Facts;

private:
  struct Definition {
    vptrsan_identity Identity{};
    RecordBuilder Record; // It lacks the identities, which tagOf adds.
    clang::Attr *Tag = nullptr;
  };
  struct Draft;

  Definition &define(const clang::RecordDecl *Class);
  void addSubobject(Draft &D, const clang::CXXRecordDecl *Class, uint64_t Offset);
  void addBase(Draft &D, const clang::CXXRecordDecl *Base, uint64_t Offset);
  void addFields(Draft &D, const clang::RecordDecl *Class, uint64_t Offset);
  void addField(Draft &D, const clang::FieldDecl *Field, uint64_t Bit);
  void addSlots(Draft &D, const clang::CXXRecordDecl *Class);
  std::string nameOf(const clang::RecordDecl *Class) const;
  std::string vtableOf(const clang::RecordDecl *Class);

  clang::ASTContext &Context;
  clang::PrintingPolicy Policy;
  std::unique_ptr<clang::ItaniumMangleContext> Mangler;
  std::map<const clang::RecordDecl *, Definition> Definitions;
  std::map<std::pair<const clang::RecordDecl *, unsigned>, clang::Attr *> TakesTags;
};

} // namespace vptrsan
