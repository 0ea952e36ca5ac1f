// MarkArrays.h: adds notes where a function indexes an array of known size, or gives a member array
// to a string function.
#pragma once
#include "frontend/DescribeClass.h"

namespace vptrsan {

// The function must have a body. Code that is marked already stays as it is.
void markArrays(clang::FunctionDecl *Function, ClassDescriber &Describer);

} // namespace vptrsan
