// Pointers.h: tells which pointers in an unoptimised function are the same.
//
// Clang reloads a pointer from its variable for each use, and recomputes an expression each time
// that the source repeats it. Two pointers count as the same if they are computed in the same way.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

class Pointers {
public:
  using Key = size_t;

  explicit Pointers(ClassInfo &Info) : Info(Info) {}

  // Looks through notes, variables that are set only once, and steps that add nothing to the
  // address. With `ToHolder`, it looks through all steps, to the start of the enclosing object or
  // array.
  const Value *originOf(const Value *Pointer, bool ToHolder);
  Key keyOf(const Value *Pointer, bool ToHolder) { return keyOf(Pointer, ToHolder, 0); }
  // Returns the key of the pointer that is stored at `Address`.
  Key keyOfContents(const Value *Address, bool ToHolder) {
    return keyOfContents(Address, ToHolder, 0);
  }

private:
  Key keyOf(const Value *Pointer, bool ToHolder, unsigned Depth);
  Key keyOfContents(const Value *Address, bool ToHolder, unsigned Depth);
  const Value *onlyValueOf(const Value *Variable);

  ClassInfo &Info;
  DenseMap<const Value *, const Value *> OnlyValues;
};

} // namespace vptrsan
