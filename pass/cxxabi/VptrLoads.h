// VptrLoads.h: recognizes a load of a vptr, and what it is for, by the entries of the vtable that
// are read through it.
//
// The wrappers keep clang's value names, and only a vptr's load is named "vtable". Under the bare
// plugin there are no names, and a load counts only if its uses have a shape that C code never has.
#pragma once
#include "Compat.h"
#include "vptrsan/abi.h"

namespace vptrsan {

struct VptrLoad {
  vptrsan_use Kind;
  const CallBase *Call = nullptr; // For a virtual call, these two give the call and its slot.
  int Slot = -1;
};

// Returns what the load is for, or nothing if it loads no vptr. The function must be as clang
// emitted it.
std::optional<VptrLoad> recognizeVptrLoad(LoadInst &Load);

} // namespace vptrsan
