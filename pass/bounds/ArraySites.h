// ArraySites.h: emits the struct vptrsan_array_site for a use of an array.
#pragma once
#include "objects/ClassInfo.h"

namespace vptrsan {

struct ArraySite {
  vptrsan_array_site Numbers{};
  GlobalVariable *Owner = nullptr;
  std::string Name = "", Function = "";

  // Reads the description of the array from the detail of a note.
  static ArraySite describedBy(const Method &Note);
  Constant *emit(Module &M) const;
};

} // namespace vptrsan
