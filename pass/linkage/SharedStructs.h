// SharedStructs.h: lists the functions by which a source file shares structs without a vptr.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// Copies each function's tag::Takes to an attribute that lasts through the optimiser.
void noteStructs(Module &M, ClassInfo &Info);
// Emits the struct vptrsan_shared_struct entries. A function that the optimiser has inlined and
// removed is shared with no other file, so this runs last.
void listSharedStructs(Module &M);

} // namespace vptrsan
