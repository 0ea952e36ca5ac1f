// ElementUses.h: finds where an unoptimised function uses an element whose address it has computed.
// An address alone is no error, so an index is checked only there.
#pragma once
#include "objects/ClassInfo.h"
#include "llvm/IR/Dominators.h"

namespace vptrsan {

struct ElementUse {
  Instruction *At;
  int64_t Offset = 0; // Where the access starts in the element, as far as that is a constant.
  uint64_t Size = 0;  // The bytes that are accessed, or 0 if a reference is handed on.
  bool IsWrite = false;
  // The function returns a reference. Its caller may want only the address of the array's end.
  bool IsReturned = false;
};

// Returns the uses that no other one dominates. It follows the address into the element's members,
// and through local variables that never point anywhere else.
SmallVector<ElementUse, 2> findElementUses(Instruction &Element, uint64_t ElementSize,
                                           const DominatorTree &Tree, ClassInfo &Info);

} // namespace vptrsan
