// StringFunctions.h: knows which functions read or write a whole string.
#pragma once
#include "Tags.h"
#include "clang/AST/Expr.h"

namespace vptrsan {

struct StringArgument {
  unsigned Index;
  tag::StringUse Use;
  std::optional<unsigned> Limit = std::nullopt; // The argument that says how much may be written.
  unsigned LeastResult = 0; // A smaller integer result means that no string was written.
};

// Returns the function's name without the prefixes and suffixes of built-in and fortified forms.
std::string plainNameOf(const clang::FunctionDecl *Function);
// Returns the arguments that a call of `Callee` takes for strings, and reads or writes to their
// end.
llvm::SmallVector<StringArgument, 2> stringArgumentsOf(const clang::FunctionDecl *Callee,
                                                       llvm::ArrayRef<clang::Expr *> Arguments);

} // namespace vptrsan
