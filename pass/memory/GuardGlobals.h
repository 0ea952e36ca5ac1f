// GuardGlobals.h: puts a redzone after each global variable and string literal.
#pragma once
#include "emit/Tables.h"

namespace vptrsan {

// Replaces each variable that can be guarded with a larger one, and lists it for the runtime.
void guardGlobals(Module &M, TableWriter &Tables);

} // namespace vptrsan
