// ShareStackWalks.h: passes each lifetime marker the result of the previous one. A function's
// callers stay the same while it runs, so the runtime needs to walk them only once.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Runs after the optimiser, when no further call will be inlined.
void shareStackWalks(Function &F);

} // namespace vptrsan
