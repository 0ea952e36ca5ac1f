// CheckStrings.h: checks the member arrays that a function gives to string functions.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Adds the runtime's check to each such call, and removes the notes on its arguments.
void checkStrings(Function &F, ClassInfo &Info);

} // namespace vptrsan
