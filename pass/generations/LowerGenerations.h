// LowerGenerations.h: turns the markers that carryGenerations has added into inline tests.
#pragma once
#include "Compat.h"

namespace vptrsan {

void lowerGenerations(Function &F);

} // namespace vptrsan
