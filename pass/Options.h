// Options.h: answers questions about the pass's command-line options and the ignore lists.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Returns whether loads, stores, locals and globals are checked, besides objects.
bool isFullMode();
bool checksMembers();
bool checksRecycled();
bool checksPointerPairs();
bool bypassesPools();
bool imitatesAsan();

// Reads the ignore lists. On failure, it reports an error to the context and returns false.
bool loadIgnoreLists(LLVMContext &Context);
// Returns whether an ignore list names `Name`. `Kind` is a prefix of clang's special-case lists:
// fun, src, type or global. `Category` is the word after an entry's equals sign.
bool isIgnored(StringRef Kind, StringRef Name, StringRef Category = "");
// Does the same for a symbol. A list may give its mangled name, its plain name or its main file.
bool isIgnored(StringRef Kind, const GlobalValue &Symbol, StringRef Category = "");

} // namespace vptrsan
