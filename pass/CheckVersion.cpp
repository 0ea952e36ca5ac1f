// CheckVersion.cpp: stops a compiler of another LLVM version before a plugin can crash in it.
#include "llvm/Config/llvm-config.h"
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

// The priority runs this before the constructors of the command-line options, which would already
// crash in another version of LLVM.
[[gnu::constructor(101)]] static void checkVersion() {
  using GetVersion = void (*)(unsigned *Major, unsigned *Minor, unsigned *Patch);
  unsigned Major = 0;
  // LLVM 16 was the first version to have LLVMGetVersion.
  if (const auto Get = reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion")))
    Get(&Major, nullptr, nullptr);
  if (Major == LLVM_VERSION_MAJOR)
    return;
  (void)std::fprintf(stderr,
                     "error: this vptrsan was built for clang %d, and the compiler is %sclang %u; "
                     "use clang-%d, or build vptrsan with another VPTRSAN_LLVM\n",
                     LLVM_VERSION_MAJOR, Major ? "" : "older than ", Major ? Major : 16,
                     LLVM_VERSION_MAJOR);
  std::_Exit(1);
}
