/* entry/api/unaligned.c: the checked loads and stores of <sanitizer/common_interface_defs.h>. */
#include "check/access.h"

#pragma GCC visibility push(default)
#include <sanitizer/common_interface_defs.h>
#pragma GCC visibility pop

#define UNALIGNED(bits)                                                                            \
  typedef uint##bits##_t __attribute__((aligned(1))) unaligned##bits;                              \
  uint##bits##_t __sanitizer_unaligned_load##bits(const void *p) {                                 \
    access_read(p, sizeof(unaligned##bits), (struct caller){THIS_FRAME(), NULL});                  \
    return *(const unaligned##bits *)p;                                                            \
  }                                                                                                \
  void __sanitizer_unaligned_store##bits(void *p, uint##bits##_t x) {                              \
    access_write(p, sizeof x, NULL, (struct caller){THIS_FRAME(), NULL});                          \
    *(unaligned##bits *)p = x;                                                                     \
  }

UNALIGNED(16)
UNALIGNED(32)
UNALIGNED(64)
