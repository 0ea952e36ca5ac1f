// ChooseInlineEvents.h: decides which constructions and destructions are recorded without a call.
#pragma once
#include "Compat.h"

namespace vptrsan {

enum class InlineEvent : char {
  None = 0,
  // The object is a local of this function. Its stack ends at the caller, so it needs no walk.
  OnLocal = 'l',
  // A destructor ends, and has run no code that could have given the storage away.
  QuietEnd = 'q',
  Other = 'o',
};

// Runs after the optimiser, while each local is still an alloca and no check has split a block.
void chooseInlineEvents(Function &F);
InlineEvent inlineEventOf(const Instruction &I);

} // namespace vptrsan
