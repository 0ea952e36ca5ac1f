// EnterFrame.h: emits the code that writes the header of a block of guarded locals.
#pragma once
#include "Compat.h"

namespace vptrsan {

struct FrameEntry {
  GlobalVariable *Description; // The struct vptrsan_frame.
  AllocaInst *Block;
  uint64_t Size;
  bool MayOutlive; // A pointer into the block may remain after the return.
};

// Returns the block that the function is to use, which may be on the fake stack. It may move B into
// a new basic block.
Value *enterFrame(IRBuilder<> &B, const FrameEntry &Entry);

} // namespace vptrsan
