// A function that opts out of AddressSanitizer is unchecked, with no flag, in C as in C++.
// RUN: %vptrsan_cxx -g -O0 -Werror %s -o %t && %t && not %t bug 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -Werror %s -o %t && %t && not %t bug 2>&1 | FileCheck %s
// RUN: %vptrsan_cc -x c -g -Werror %s -o %t && %t && not %t bug 2>&1 | FileCheck %s
#include <stdlib.h>

#define UNCHECKED __attribute__((no_sanitize("undefined", "address")))

__attribute__((no_sanitize_address)) static long declared_first(volatile long *word);

#ifdef __cplusplus
namespace words {
UNCHECKED long in_namespace(volatile long *word) { return *word; }
template <class T> UNCHECKED T in_template(volatile T *word) { return *word; }
struct Reader {
  UNCHECKED long in_class(volatile long *word) { return *word; }
};
template <class T> struct Generic {
  UNCHECKED T in_class(volatile T *word) { return *word; }
};
} // namespace words
#endif

__attribute__((no_sanitize("undefined"))) static long checked(volatile long *word) { return *word; }
// CHECK: SUMMARY: {{.*}} heap-buffer-overflow {{.*}}.cpp:[[@LINE-1]]

int main(int argc, char **argv) {
  void *block = calloc(1, 3);
  long *volatile word = (long *)block;
  declared_first(word);
#ifdef __cplusplus
  words::in_namespace(word), words::in_template(word);
  words::Reader().in_class(word), words::Generic<long>().in_class(word);
#endif
  if (argc > 1) checked(word);
  free(word);
}

static long declared_first(volatile long *word) { return *word; }
