// MarkExpressions.h: makes facts about expressions visible in the IR, which has no trace of them.
#pragma once
#include "frontend/DescribeClass.h"
#include "frontend/Notes.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"

namespace vptrsan {

// The checks that -fvptrsan-check= has turned on.
struct OptionalChecks {
  bool Casts = false, Recycled = false;
};

// Adds notes to the copies, downcasts, placements and destructions in some code, and tags the
// functions that it calls.
class ExpressionMarker {
public:
  ExpressionMarker(clang::ASTContext &Context, ClassDescriber &Describer, OptionalChecks Checks)
      : Context(Context), Describer(Describer), Checks(Checks) {}

  // Marks all the code under `D`. Code that is marked already stays as it is.
  void mark(clang::Decl *D);

private:
  void markFunction(clang::FunctionDecl *Function);
  void markStatement(clang::Stmt *S);
  void markCopy(clang::CallExpr *Call);
  void markCast(clang::CastExpr *Cast);
  void markMemberPointerCall(clang::BinaryOperator *Selection);
  void markNew(clang::CXXNewExpr *New);
  void markDelete(clang::CXXDeleteExpr *Delete);
  void markMember(clang::MemberExpr *Member);
  void tagCallee(clang::ValueDecl *Named);
  void addDestructorNotes(const clang::CXXDestructorDecl *Destructor,
                          llvm::SmallVectorImpl<Note> &Notes);
  clang::Attr *calleeTagOf(const clang::CXXMethodDecl *Method);
  clang::Attr *plainTagOf(const clang::CXXRecordDecl *Class);

  clang::ASTContext &Context;
  ClassDescriber &Describer;
  const OptionalChecks Checks;
  bool IsInFunction = false;
  // The polymorphic classes whose fields the current function uses.
  llvm::SmallSetVector<const clang::CXXRecordDecl *, 4> UsedClasses;
};

} // namespace vptrsan
