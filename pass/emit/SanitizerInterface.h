// SanitizerInterface.h: makes the program's own definitions of sanitizer functions work as they
// do under AddressSanitizer, whose runtime is linked into the executable.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Exports a hook that the runtime calls, and makes a weak stub of a sanitizer function call the
// runtime's. Other functions are left alone.
void connectSanitizerInterface(Function &F);

} // namespace vptrsan
