// GuardGlobals.h: follows each global variable and string literal with a redzone.
#pragma once
#include "emit/Tables.h"

namespace vptrsan {

// Replaces each variable that can be guarded with a larger one, and lists it for the runtime.
void guardGlobals(Module &M, TableWriter &Tables);

} // namespace vptrsan
