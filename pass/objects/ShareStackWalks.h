// ShareStackWalks.h: hands each lifetime marker the result of the last. A function's callers stay
// the same while it runs, so the runtime need walk them only once.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Runs after the optimiser, when no further call will be inlined.
void shareStackWalks(Function &F);

} // namespace vptrsan
