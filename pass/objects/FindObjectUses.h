// FindObjectUses.h: finds the places where a function relies on an object's vptr.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

struct ObjectUse {
  Instruction *At; // The program's own load of the vptr, or a call that loads none.
  Value *Object;
  vptrsan_use Kind;
  const Method *Callee = nullptr; // The use expects this function's class.
  int Slot = -1;
};

// Returns the uses that need a check. The function must be as clang emitted it.
SmallVector<ObjectUse> findObjectUses(Function &F, ClassInfo &Info);

// Returns whether this call of a class's operator delete belongs to a delete expression that calls
// no destructor first.
bool deletesWithoutDestructor(const CallBase &Call);

} // namespace vptrsan
