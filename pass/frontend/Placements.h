// Placements.h: decides whether a placement new begins a generation, or rebuilds an object in place
// so that old pointers go on naming it. docs/pools.md states the rules.
#pragma once
#include "clang/AST/ExprCXX.h"

namespace vptrsan {

struct Placement {
  const clang::Stmt *Body; // The code around the placement.
  const clang::Expr *Address;
  const clang::CXXRecordDecl *Class;
  bool IsResultUsed;
};

enum class Effect : uint8_t {
  Rebuilds,
  Begins,
  BeginsInVariable, // The address is a local variable, which then points to the new object.
};

Effect effectOf(const Placement &Place);

} // namespace vptrsan
