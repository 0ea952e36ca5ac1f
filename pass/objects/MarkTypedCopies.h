// MarkTypedCopies.h: tells the runtime of each memcpy or memmove whose destination has the type
// of a polymorphic class. Only such a copy is damage when it brings part of another object.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Runs before the optimiser, and removes the clang plugin's notes on copies.
void markTypedCopies(Function &F, ClassInfo &Info);

} // namespace vptrsan
