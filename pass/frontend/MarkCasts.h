// MarkCasts.h: makes downcasts visible in the IR, where they may leave no instruction.
#pragma once
#include "frontend/DescribeClass.h"

namespace vptrsan {

// Passes the operand of each polymorphic downcast under `D` through a call that has the role
// Downcast and returns its argument. The pass replaces the call with a check.
void markCasts(clang::Decl *D, ClassDescriber &Describer);

} // namespace vptrsan
