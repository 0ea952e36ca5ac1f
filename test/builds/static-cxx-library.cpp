// A failed new throws, whichever C++ library is linked into the program.
// RUN: %vptrsan_cxx -static-libstdc++ %s -o %t && %t
// RUN: %vptrsan_cxx -static-libstdc++ -static-libgcc -fuse-ld=lld -Wl,--gc-sections %s -o %t && %t
// RUN: %vptrsan_cxx -static-libstdc++ -Wl,--exclude-libs,ALL %s -o %t && %t
// RUN: %vptrsan_cxx -static-libstdc++ -stdlib=libc++ %s -o %t && %t
// RUN: env PKG_CONFIG_PATH=%{build}/lib/pkgconfig pkg-config --libs vptrsan > %t.libs
// RUN: %plain_cxx -static-libstdc++ %s @%t.libs -o %t && %t
// A C library is not left in need of a C++ one.
// RUN: %vptrsan_cc -shared -x c /dev/null -o %t.so && llvm-nm -D %t.so | not grep bad_alloc
// RUN: %plain_cc -shared -x c /dev/null @%t.libs -o %t.so && llvm-nm -D %t.so | not grep bad_alloc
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
