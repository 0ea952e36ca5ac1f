// Options.h: what the user asked of this compilation.
#pragma once
#include "Compat.h"

namespace vptrsan {

// Loads, stores, locals and globals are checked, besides objects.
bool isFullMode();
bool checksMembers();
bool bypassesPools();
bool imitatesAsan();

// Reads the ignore lists. On failure, it has given the context an error.
bool loadIgnoreLists(LLVMContext &Context);
// `Kind` is a prefix of clang's special-case lists: fun, src, type or global.
bool isIgnored(StringRef Kind, StringRef Name);
// The same for a symbol, which may be listed mangled or not, or by its main file.
bool isIgnored(StringRef Kind, const GlobalValue &Symbol);

} // namespace vptrsan
