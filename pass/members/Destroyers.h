// Destroyers.h: finds the explicit destructions in a function, and what it does with their storage.
//
// A function that destroys an object and hands its storage on is a pool's, and may still touch the
// object: it writes a link there, or reads a size. A function that only destroys its argument, as
// std::destroy_at does, leaves that part to its caller.
#pragma once
#include "members/Pointers.h"

namespace vptrsan {

struct Destruction {
  CallBase *Call;
  Value *Object;
  bool IsDirect; // The call is the destructor's, and not that of a function like destroy_at.
  const Class *Destroyed; // It is null if the object is polymorphic, or the call is not direct.
  unsigned How = 0;       // A set of enum vptrsan_destruction.
  // With VPTRSAN_DESTRUCTION_IS_OPEN: the instructions before which the function has finished with
  // the object, and whether the call may come round again before one of those.
  SmallVector<Instruction *, 2> Ends = {};
  bool Repeats = false;
};

class Destroyers {
public:
  explicit Destroyers(ClassInfo &Info) : Info(Info), Keys(Info) {}

  // Returns the destructions that need a marker. The notes must be in place in the whole module.
  SmallVector<Destruction> findIn(Function &F);

private:
  std::optional<Destruction> asDestruction(Instruction &I);
  std::optional<unsigned> destroyedArgumentOf(Function &F);
  bool handsOn(Instruction &I, Pointers::Key Object, bool ToHolder);
  bool onlyLends(Instruction &I, Pointers::Key Object);
  void followStorage(Destruction &Event);

  ClassInfo &Info;
  Pointers Keys;
  DenseMap<const Function *, std::optional<unsigned>> DestroyedArguments;
};

} // namespace vptrsan
