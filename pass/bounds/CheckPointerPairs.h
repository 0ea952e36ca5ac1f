// CheckPointerPairs.h: for -fvptrsan-check=pointer-pairs, checks each ordering comparison and each
// subtraction of two pointers.
#pragma once
#include "Compat.h"

namespace vptrsan {

void checkPointerPairs(Function &F);

} // namespace vptrsan
