// PruneMarks.h: removes the markers of marks that no access could meet.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Removes them from the locals that no other code can reach, unless a use may follow a destruction.
// It runs between the optimiser's passes, and returns whether it removed any.
bool pruneLocalMarks(Function &F);
// Removes those that are directly followed by the end of the storage. It runs after the optimiser.
void pruneShortMarks(Function &F);

} // namespace vptrsan
