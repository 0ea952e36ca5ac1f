// FindObjectUses.h: finds the places where a function relies on an object's vptr.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

struct ObjectUse {
  Instruction *At; // The program's own load of the vptr, or a call that loads none.
  Value *Object;
  vptrsan_use Kind;
  const Method *Callee = nullptr; // Its owner is the class expected.
  int Slot = -1;
};

// The function must be as clang emitted it.
SmallVector<ObjectUse> findObjectUses(Function &F, ClassInfo &Info);

// Whether a call of a class's operator delete is all there is to a delete expression.
bool deletesWithoutDestructor(const CallBase &Call);

} // namespace vptrsan
