// CheckIndices.h: checks the indices into arrays of known size, and into standard strings.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Puts a marker before each use of an element, and removes the notes on indices.
void markIndices(Function &F, ClassInfo &Info);
// Removes the markers whose index the optimiser has shown to be inside. Returns whether there were
// any.
bool pruneIndexMarkers(Function &F);
// Rewrites the markers' comparisons in a form that coverage instrumentation does not trace.
void hideIndexComparisons(Function &F);
// Turns the other markers into inline tests.
void lowerIndexMarkers(Function &F);

} // namespace vptrsan
