// With allocation hooks, malloc and free take other paths. The hooks see each block once, and no check is lost.
// RUN: %vptrsan_cxx -g %s -o %t && %t
// RUN: not %t twice 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not %t family 2>&1 | FileCheck %s --check-prefix=FAMILY
// RUN: not %t object 2>&1 | FileCheck %s --check-prefix=OBJECT
// RUN: not %t leak 2>&1 | FileCheck %s --check-prefix=LEAK
#include <cassert>
#include <cstdlib>
#include <new>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/lsan_interface.h>
#include <string_view>

struct Shape {
  virtual int sides() const { return 3; }
};

static size_t blocks, bytes;

static void onMalloc(const volatile void *, size_t size) {
  blocks++;
  bytes += size;
}

static void onFree(const volatile void *block) {
  blocks--;
  bytes -= __sanitizer_get_allocated_size(block);
}

static void churn() {
  for (size_t size = 1; size < 400000; size += size / 8 + 1) {
    void *grown = realloc(calloc(size, 1), 2 * size);
    char *array = new char[size];
    assert(blocks == 2 && bytes == 3 * size);
    free(grown);
    delete[] array;
    assert(!blocks && !bytes);
  }
  const __lsan::ScopedDisabler pause;
  assert(malloc(24));
}

int main(int argc, char **argv) {
  __sanitizer_install_malloc_and_free_hooks(onMalloc, onFree);
  churn();
  const std::string_view fault = argc > 1 ? argv[1] : "";
  char *block = static_cast<char *>(malloc(4000));
  const Shape *shape = new (block + 3992) Shape;
  if (fault == "family")
    delete block; // FAMILY: SUMMARY: {{.*}}alloc-dealloc-mismatch {{.*}}watched.cpp:[[@LINE]]
  free(block);
  if (fault == "twice")
    free(block); // TWICE: SUMMARY: {{.*}}double-free {{.*}}watched.cpp:[[@LINE]]
  if (fault == "object")
    return shape->sides(); // OBJECT: use-after-free {{.*}}Shape
  if (fault == "leak")
    assert(malloc(40)); // LEAK: SUMMARY: {{.*}} 40 byte
}
