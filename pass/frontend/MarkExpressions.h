// MarkExpressions.h: makes facts about expressions visible in the IR, which has no trace of them.
#pragma once
#include "frontend/DescribeClass.h"

namespace vptrsan {

// Passes an expression's operand through a marker: a call that returns its argument, and whose tags
// say what the expression is. The pass removes every marker, and puts a check in its place.
class ExpressionMarker {
public:
  ExpressionMarker(clang::ASTContext &Context, ClassDescriber &Describer, bool MarksCasts)
      : Context(Context), Describer(Describer), MarksCasts(MarksCasts) {}

  // Marks all the code under `D`. An expression that is marked already stays as it is.
  void mark(clang::Decl *D);

private:
  void markStatement(clang::Stmt *S);

  clang::ASTContext &Context;
  ClassDescriber &Describer;
  const bool MarksCasts;
};

} // namespace vptrsan
