// FindArrays.h: finds the array that an expression points into, if the source shows its size.
#pragma once
#include "vptrsan/abi.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace vptrsan {

struct KnownArray {
  clang::Expr *Whole = nullptr; // It names the member or the variable.
  // This is the place in the AST of the pointer that the array decays to. An element of a
  // std::array has none.
  clang::Stmt **Start = nullptr;
  const clang::FieldDecl *Field = nullptr;
  vptrsan_array_kind Kind = VPTRSAN_ARRAY_MEMBER;
  int64_t Size = 0, ElementSize = 0;
  // These are the places of the indices that lead from the array to the expression, in order.
  llvm::SmallVector<clang::Stmt **, 2> Indices;
  std::optional<int64_t> Offset = 0; // The bytes that they add, if all of them are constants.

  // Returns the description that the details of notes give, as Tags.h says.
  [[nodiscard]] std::string describe(const clang::ASTContext &Context) const;
};

// Returns whether the member is part of a union, at any depth that the expression shows.
bool liesInUnion(const clang::Expr *Object);

// `Slot` holds an element, a row, or a pointer that is computed from an array. Returns nothing for
// an array that programs may run past on purpose: a trailing one, one in a union, or one that has
// fewer than two elements and so only marks a place.
std::optional<KnownArray> findArray(clang::Stmt *&Slot, const clang::ASTContext &Context);
// Does the same for the argument of a string function, which may also be a std::array's data().
std::optional<KnownArray> findString(clang::Stmt *&Slot, const clang::ASTContext &Context);

} // namespace vptrsan
