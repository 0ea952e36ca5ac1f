// NameMembers.h: gives each access to a member its path, and marks the member calls that need a
// check.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

// A handle may follow a stale pointer on purpose, to compare a serial number with the one it holds.
bool isOnlyComparedWithVariable(const Value &Number);
// Runs before the optimiser, while the notes are in place.
void nameMembers(Function &F, ClassInfo &Info);
// Sends each call of a getter whose result is only compared with a variable to a copy of the getter
// that has no paths. It runs after all other steps before the optimiser.
void excuseSerialGetters(Module &M, ClassInfo &Info);

} // namespace vptrsan
