// GuardCookies.h: has the runtime poison the array cookie, which is the count that new[] keeps
// before elements with a destructor.
#pragma once
#include "Compat.h"

namespace vptrsan {

void guardCookies(Function &F);

} // namespace vptrsan
