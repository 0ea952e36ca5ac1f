// MarkGenerations.h: adds the notes that -fvptrsan-check=recycled needs. They say where a
// generation begins and ends, and where a pointer loses it.
#pragma once
#include "frontend/DescribeClass.h"

namespace vptrsan {

// These must run before the other notes are added, because the pass expects those on the outside.
void markGenerations(clang::FunctionDecl *Function, ClassDescriber &Describer);
void markGenerations(clang::VarDecl *Global, ClassDescriber &Describer);

} // namespace vptrsan
