// InlineEvents.h: turns the markers of constructions and destructions into the inline code that
// abi_events.h describes.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Runs after all other steps, on the markers that chooseInlineEvents has chosen.
void inlineEvents(Function &F);

} // namespace vptrsan
