// Paths.h: carries the path of a member access, a struct vptrsan_path, through the optimiser.
//
// The optimiser erases struct types and drops unknown metadata, but it takes care of alias scopes:
// it keeps them on an access that it rewrites, and unites those of accesses that it merges. So a
// path travels as a scope, in a domain that nothing is declared not to alias.
#pragma once
#include "Compat.h"
#include "vptrsan/abi.h"

namespace vptrsan {

struct Path {
  unsigned Flags = 0;
  SmallVector<vptrsan_step, 2> Steps; // The outermost is first.
  std::string Callee;

  [[nodiscard]] std::string bytes() const;
};

// Adds a path to a load, a store or a memory intrinsic. A copy may have one for each side.
void attachPath(Instruction &Access, const Path &Named);
void removePaths(Instruction &Access);
// Returns the bytes of the path of the instruction's read or write. They are empty if it has none,
// or if it has been merged with an access of another kind.
StringRef pathOf(const Instruction &Access, bool IsWrite);
// Returns whether a step of the path of a load or a store names one of the classes.
bool namesClass(StringRef Bytes, ArrayRef<uint32_t> Hashes);
unsigned flagsOfPath(StringRef Bytes);
// Returns the constant that holds these bytes for the runtime.
Constant *emitPath(Module &M, StringRef Bytes);

} // namespace vptrsan
