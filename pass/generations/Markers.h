// Markers.h: the calls that stand for events on generations until they are lowered.
#pragma once
#include "Compat.h"

namespace vptrsan {

// This attribute marks the functions that carry generations. Those of a C file do not: they cannot
// build an object, and their accesses remove the generations that they meet.
constexpr StringLiteral CarriesAttribute = "vptrsan.carries";

enum class Event : uint8_t {
  None,
  // These go through the optimiser. The first two return their pointer, but hide that from it, so
  // that it keeps apart two pointers that differ only in their generations.
  Begin,   // (pointer, class record)
  Drop,    // (pointer)
  End,     // (pointer, path)
  Rebuild, // (pointer)
  // These are added after the optimiser, and become inline tests once the accesses are checked.
  // Those up to CheckObject have the operands of the runtime's function.
  Load,
  Store,
  Copy,
  Check,
  CheckObject,
  Compare, // (generation, generation, whether the pointers are equal)
  Pass,    // (callee, and a generation for each argument)
};

CallInst *emitEvent(IRBuilder<> &B, Event Kind, ArrayRef<Value *> Operands);
Event eventOf(const Value *V);

// These read and write a field of this thread's struct vptrsan_transfer.
Value *loadTransfer(IRBuilder<> &B, Type *Field, size_t Offset);
void storeTransfer(IRBuilder<> &B, Value *Stored, size_t Offset);

} // namespace vptrsan
