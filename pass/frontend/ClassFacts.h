// ClassFacts.h: answers the questions about a class that decide how its destruction is checked.
#pragma once
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include <map>

namespace vptrsan {

bool isStandard(const clang::Decl *D);
// Returns the name that clang gives the class's type in the IR, without its scopes. It may be
// empty.
llvm::StringRef shortNameOf(const clang::RecordDecl *Class);
bool hasVptr(const clang::RecordDecl *Class);
// Returns whether an object of the class is marked once it is destroyed. `Class` may be null.
bool isMarkable(const clang::CXXRecordDecl *Class);
// Returns whether the class has VPTRSAN_CLASS_IS_AGGREGATE.
bool isMadeByStores(const clang::CXXRecordDecl *Class);
bool hasOwnOperatorDelete(const clang::CXXRecordDecl *Class);

class ClassFacts {
public:
  // Returns whether destroying an object of the type may run code from outside the standard
  // library.
  bool destructorRunsOwnCode(clang::QualType Type);
  // Returns the class's enum vptrsan_class_flag, but for those that depend on its members' records.
  uint8_t flagsOf(const clang::CXXRecordDecl *Class);
  // Returns the hashes of the names of the classes that an object of the type consists of.
  llvm::ArrayRef<uint32_t> nestedIn(clang::QualType Type);

private:
  bool classRunsOwnCode(const clang::CXXRecordDecl *Class);

  llvm::DenseMap<const clang::CXXRecordDecl *, bool> RunsOwnCode;
  std::map<const clang::CXXRecordDecl *, llvm::SmallVector<uint32_t>> Nested;
};

} // namespace vptrsan
