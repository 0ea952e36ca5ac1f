// ColdBlocks.h: finds the blocks in which short code matters more than fast code.
#pragma once
#include "Compat.h"

namespace vptrsan {

using BlockSet = SmallPtrSet<const BasicBlock *, 16>;

// Returns the blocks that are in no loop, and that run only after an exception or on the way to a
// call that does not return. A check there calls its slow path without an inline test, which makes
// a C++ file much quicker to compile.
BlockSet findColdBlocks(const Function &F);

} // namespace vptrsan
