// DescribeClass.h: reads a class's layout from the AST.
#pragma once
#include "ClassRecord.h"
#include "frontend/ClassFacts.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/Mangle.h"
#include <map>

namespace vptrsan {

// Returns an attribute that carries `Text` to the pass, as Tags.h describes.
clang::Attr *makeTag(clang::ASTContext &Context, const llvm::Twine &Text);

class ClassDescriber {
public:
  explicit ClassDescriber(clang::ASTContext &Context);

  // Returns the tag::Class or the tag::PlainClass of a complete class.
  clang::Attr *tagOf(const clang::CXXRecordDecl *Class);

  ClassFacts Facts;

private:
  struct Definition {
    vptrsan_identity Identity{};
    RecordBuilder Record; // It lacks the identities, which tagOf adds.
    clang::Attr *Tag = nullptr;
  };
  struct Draft;

  Definition &define(const clang::CXXRecordDecl *Class);
  void addSubobject(Draft &D, const clang::CXXRecordDecl *Class, uint64_t Offset);
  void addBase(Draft &D, const clang::CXXRecordDecl *Base, uint64_t Offset);
  void addField(Draft &D, const clang::FieldDecl *Field, uint64_t Bit);
  void addSlots(Draft &D, const clang::CXXRecordDecl *Class);
  std::string nameOf(const clang::CXXRecordDecl *Class) const;
  std::string vtableOf(const clang::CXXRecordDecl *Class);

  clang::ASTContext &Context;
  clang::PrintingPolicy Policy;
  std::unique_ptr<clang::ItaniumMangleContext> Mangler;
  std::map<const clang::CXXRecordDecl *, Definition> Definitions;
};

} // namespace vptrsan
