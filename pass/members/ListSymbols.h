// ListSymbols.h: lists the functions that a file defines and calls, as abi.h describes them.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Runs before the optimiser, while the tags are in place.
void listSymbols(Module &M, ClassInfo &Info);

} // namespace vptrsan
