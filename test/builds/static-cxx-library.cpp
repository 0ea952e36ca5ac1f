// A failed new throws, whichever C++ library is linked into the program.
// RUN: %vptrsan_cxx -static-libstdc++ %s -o %t && %t
// RUN: %vptrsan_cxx -static-libstdc++ -static-libgcc -fuse-ld=lld -Wl,--gc-sections %s -o %t && %t
// RUN: %vptrsan_cxx -static-libstdc++ -Wl,--exclude-libs,ALL %s -o %t && %t
// RUN: %vptrsan_cxx -static-libstdc++ -stdlib=libc++ %s -o %t && %t
#include <new>

static char *volatile block;

int main(int argc, char ** /*argv*/) {
  try {
    block = new char[(1UL << 46) + argc];
  } catch (const std::bad_alloc &) {
    return 0;
  }
  return 1;
}
