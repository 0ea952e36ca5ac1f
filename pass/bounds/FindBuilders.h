// FindBuilders.h: finds the functions that may build or destroy an element of a container on behalf
// of code that calls them through a pointer.
#pragma once
#include "Compat.h"

namespace vptrsan {

// A virtual destructor is such a function, and so is the one through which a std::function copies
// itself. Neither does anything else, whereas a callback goes on to the program's containers or to
// other files. Call this before the optimiser inlines anything.
void findBuilders(Module &M);
bool onlyBuildsObjects(const Function &F);

} // namespace vptrsan
