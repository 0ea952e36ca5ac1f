/* arch/x86_64/cpu.h: implements arch/cpu.h, which describes each name, for x86-64. */
#pragma once
#include "base/compiler.h"

enum { CPU_RED_ZONE_BYTES = 128, CPU_SAVED_REGISTERS = 6 };
#define CPU_CALLEE_SAVED 3, 6, 12, 13, 14, 15 /* These are rbx, rbp and r12 to r15. */

ALWAYS_INLINE void cpu_pause(void) { __builtin_ia32_pause(); }
ALWAYS_INLINE uint64_t cpu_cycles(void) { return __builtin_ia32_rdtsc(); }

ALWAYS_INLINE uintptr_t cpu_hold_in_register(uintptr_t value) {
  __asm__ volatile("" : "+r"(value) : : "memory");
  return value;
}

ALWAYS_INLINE void cpu_copy(void *to, const void *from, size_t size) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

ALWAYS_INLINE void cpu_fill(void *to, uint8_t byte, size_t size) {
  __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(byte) : "memory");
}

/* On x86-64, a vector load reads each byte atomically and already has acquire ordering. C cannot
 * say so, so ThreadSanitizer is given the equivalent atomic loads of single bytes. */
ALWAYS_INLINE uint64_t cpu_zero_bytes_acquire(const uint8_t *bytes) {
  uint64_t bits = 0;
#if __has_feature(thread_sanitizer)
  for (unsigned i = 0; i < 64; i++)
    bits |= (uint64_t)!__atomic_load_n(&bytes[i], __ATOMIC_ACQUIRE) << i;
#else
  /* <emmintrin.h> would declare malloc and the rest of <stdlib.h> to every file of the runtime. */
  typedef char __attribute__((vector_size(16), may_alias)) vector;
  const vector *parts = (const vector *)bytes;
  for (unsigned part = 0; part < 4; part++)
    bits |= (uint64_t)__builtin_ia32_pmovmskb128((vector)(parts[part] == 0)) << 16 * part;
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
#endif
  return bits;
}
