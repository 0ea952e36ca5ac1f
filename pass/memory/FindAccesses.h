// FindAccesses.h: finds the memory accesses of an instruction that may be wrong.
#pragma once
#include "stack/FindLocals.h"

namespace vptrsan {

// The widest span that one inline check covers.
constexpr uint64_t MaxInlineSpan = 64;

struct Access {
  Instruction *I;
  Value *Base;
  int64_t Offset; // From Base.
  uint64_t Size;
  Align Alignment;
  bool IsWrite;                                 // A write that lands on a live vptr is recorded.
  bool SetsVptr = false;                        // Unless it is a constructor's.
  Value *CopiedFrom = nullptr;                  // For the destination of a copy.
  std::optional<int64_t> Anchor = std::nullopt; // An offset from Base that starts a granule.
  StringRef Path = ""; // The bytes of a struct vptrsan_path, if the access is to a member.

  [[nodiscard]] int64_t end() const { return Offset + static_cast<int64_t>(Size); }
  [[nodiscard]] bool watchesVptrs() const { return IsWrite && !SetsVptr; }
  [[nodiscard]] bool watchesMarks() const { return watchesVptrs() || !Path.empty(); }
};

// Appends those of I's accesses that have a constant size, of at most MaxInlineSpan if I is a call,
// and that may be wrong. It may emit address computations before I.
void findAccesses(Instruction &I, const Locals &Variables, SmallVectorImpl<Access> &Found);

// The size of a memcmp or bcmp that the code generator may expand, out of the runtime's sight.
// findAccesses checks it in place.
std::optional<uint64_t> sizeOfExpandedComparison(const CallBase &Call);

// Whether a memory intrinsic is too large for findAccesses, and may be wrong.
bool needsRangeCheck(MemIntrinsic &Call, const Locals &Variables);
// For any other copy: whether it is one of plain bytes, between ranges that may overlap.
bool needsOverlapCheck(const MemCpyInst &Copy);

} // namespace vptrsan
