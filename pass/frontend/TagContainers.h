// TagContainers.h: tags the member functions of the standard containers whose layout the runtime
// knows.
#pragma once
#include "clang/AST/DeclCXX.h"

namespace vptrsan {

// Adds tag::Container to the function, if it is such a member and has none yet.
void tagContainerMember(clang::FunctionDecl *Function);

} // namespace vptrsan
