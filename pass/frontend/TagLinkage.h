// TagLinkage.h: tells the pass what it needs in order to check what source files share: the structs
// that functions take, and how global variables are initialized.
#pragma once
#include "frontend/DescribeClass.h"

namespace vptrsan {

// Adds a tag::Takes for each struct in the function's signature, unless it has such tags already.
void tagStructsOf(clang::FunctionDecl *Function, ClassDescriber &Describer);
// Adds the tag::Global annotation to the definition of a global that runs code at start-up or exit.
void annotateGlobal(clang::VarDecl *Variable);

} // namespace vptrsan
