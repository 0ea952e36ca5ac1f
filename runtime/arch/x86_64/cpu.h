/* arch/x86_64/cpu.h: implements arch/cpu.h, which describes each name, for x86-64. */
#pragma once
#include "base/compiler.h"

enum { CPU_ADDRESS_BITS = 47, CPU_RED_ZONE_BYTES = 128, CPU_FRAME_TOP_BYTES = 0 };
#define CPU_PAGE_BYTES ((size_t)4096)
#define CPU_HEAP_BEGIN 0x3d8000000000
#define CPU_FAKE_STACKS_BEGIN 0x110000000000

enum { CPU_SAVED_REGISTERS = 6, CPU_FRAME_POINTER = 6, CPU_UNWINDER_CALLS_MEMCPY = 0 };
#define CPU_CALLEE_SAVED 3, 6, 12, 13, 14, 15 /* These are rbx, rbp and r12 to r15. */

typedef void *cpu_escape[5];
#define CPU_SET_ESCAPE(escape) __builtin_setjmp(escape)
#define CPU_ESCAPE(escape) __builtin_longjmp(escape, 1)

ALWAYS_INLINE uintptr_t cpu_code_address(uintptr_t return_address) { return return_address; }

/* <emmintrin.h> would declare malloc and the rest of <stdlib.h> to every file of the runtime. */
ALWAYS_INLINE unsigned cpu_set_bytes(cpu_vector bytes) {
  typedef char __attribute__((vector_size(16))) operand;
  return (unsigned)__builtin_ia32_pmovmskb128((operand)bytes);
}

ALWAYS_INLINE size_t cpu_first_set_byte(cpu_vector bytes) {
  const unsigned bits = cpu_set_bytes(bytes);
  return bits ? (size_t)__builtin_ctz(bits) : sizeof bytes;
}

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
  typedef signed char __attribute__((vector_size(16), may_alias)) aligned_vector;
  for (unsigned part = 0; part < 4; part++)
    bits |= (uint64_t)cpu_set_bytes(((const aligned_vector *)bytes)[part] == 0) << 16 * part;
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
#endif
  return bits;
}
