// FindAccesses.h: finds the memory accesses of an instruction that may be wrong.
#pragma once
#include "stack/FindLocals.h"

namespace vptrsan {

struct Access {
  Instruction *I;
  Value *Base;
  int64_t Offset; // The distance in bytes from Base.
  uint64_t Size;
  Align Alignment;
  bool IsWrite; // A write that lands on a live vptr is recorded.
  // This is a constructor's or destructor's own store of the vptr, which is not recorded as an
  // overwrite.
  bool SetsVptr = false;
  Value *CopiedFrom = nullptr;                  // The source, if this is the write of a copy.
  std::optional<int64_t> Anchor = std::nullopt; // An offset from Base that starts a granule.
  StringRef Path = "";  // The bytes of a struct vptrsan_path, if the access is to a member.
  bool Carries = false; // The access leaves the generations of pointers in place.

  [[nodiscard]] int64_t end() const { return Offset + static_cast<int64_t>(Size); }
  [[nodiscard]] bool watchesVptrs() const { return IsWrite && !SetsVptr; }
  [[nodiscard]] bool watchesMarks() const { return watchesVptrs() || !Path.empty(); }
};

// Appends those of I's accesses that have a constant size, of at most MaxInlineSpan if I is a call,
// and that may be wrong. It may emit address computations before I.
void findAccesses(Instruction &I, const Locals &Variables, SmallVectorImpl<Access> &Found);

// Returns the size of a memcmp or bcmp that the code generator may expand inline, or nothing for
// any other call. No interceptor would see such a comparison, so findAccesses includes its reads.
std::optional<uint64_t> sizeOfExpandedComparison(const CallBase &Call);

// Returns whether a memory intrinsic must be replaced with the runtime's checked form. That is so
// if it may be wrong and is too large for findAccesses, or if it is known to overlap.
bool needsRangeCheck(MemIntrinsic &Call, const Locals &Variables);
// Returns whether a copy that needs no range check still needs a test for overlap. That is so for a
// copy of untyped bytes between ranges that may overlap.
bool needsOverlapCheck(const MemCpyInst &Copy);

} // namespace vptrsan
