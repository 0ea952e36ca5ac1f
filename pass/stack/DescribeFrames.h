// DescribeFrames.h: gives the runtime the facts by which it tells a frame's poison from poison
// that an earlier frame left at the same addresses.
#pragma once
#include "stack/FindLocals.h"

namespace vptrsan {

// Lists the function for the runtime if every address that its frame hands out is that of a guarded
// local.
void listFunction(Function &F, const Locals &Variables);
// Tells the runtime wherever an exception or a longjmp leaves frames without a return.
void noteAbandonedFrames(Function &F);

} // namespace vptrsan
