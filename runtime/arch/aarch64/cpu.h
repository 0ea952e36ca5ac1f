/* arch/aarch64/cpu.h: implements arch/cpu.h, which describes each name, for AArch64. */
#pragma once
#include "base/compiler.h"

/* clang puts the saved registers above the frame record. */
enum { CPU_ADDRESS_BITS = 48, CPU_RED_ZONE_BYTES = 0, CPU_FRAME_TOP_BYTES = 256 };
extern int __getpagesize(void)
    __attribute__((const, visibility("default"))); // NOLINT(readability-redundant-declaration)
#define CPU_PAGE_BYTES ((size_t)__getpagesize())
/* With an unlimited stack, the libraries start at a quarter of the address space: at 0x200000000000
 * with 47 bits, and at 0x400000000000 with 48. */
#define CPU_HEAP_BEGIN 0x300000000000
#define CPU_FAKE_STACKS_BEGIN 0x2f0000000000

enum { CPU_SAVED_REGISTERS = 11, CPU_FRAME_POINTER = 29, CPU_UNWINDER_CALLS_MEMCPY = 1 };
#define CPU_CALLEE_SAVED 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29

typedef uint64_t cpu_escape[22];
__attribute__((returns_twice)) int escape_set(cpu_escape escape);
_Noreturn void escape_take(cpu_escape escape);
#define CPU_SET_ESCAPE(escape) escape_set(escape)
#define CPU_ESCAPE(escape) escape_take(escape)

/* The hint is xpaclri, which does nothing on a processor without pointer authentication. */
ALWAYS_INLINE uintptr_t cpu_code_address(uintptr_t return_address) {
  register uintptr_t link __asm__("x30") = return_address;
  __asm__("hint #7" : "+r"(link));
  return link;
}

/* The narrowing shift leaves 4 bits for each byte. */
ALWAYS_INLINE size_t cpu_first_set_byte(cpu_vector bytes) {
  typedef uint16_t __attribute__((vector_size(16))) pairs;
  typedef uint8_t __attribute__((vector_size(8))) nibbles;
  const uint64_t bits = (uint64_t)__builtin_convertvector((pairs)bytes >> 4, nibbles);
  return bits ? (size_t)__builtin_ctzl(bits) / 4 : sizeof bytes;
}

ALWAYS_INLINE void cpu_pause(void) { __asm__ volatile("isb"); }

ALWAYS_INLINE uint64_t cpu_cycles(void) {
  uint64_t count;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
}

ALWAYS_INLINE uintptr_t cpu_hold_in_register(uintptr_t value) {
  __asm__ volatile("" : "+r"(value) : : "memory");
  return value;
}

ALWAYS_INLINE void cpu_copy(void *to, const void *from, size_t size) {
  size_t at = 0;
  for (; at + sizeof(cpu_vector) <= size; at += sizeof(cpu_vector))
    *(cpu_vector *)((char *)to + at) = *(const cpu_vector *)((const char *)from + at);
  for (; at < size; at++)
    ((char *)to)[at] = ((const char *)from)[at];
}

ALWAYS_INLINE void cpu_fill(void *to, uint8_t byte, size_t size) {
  size_t at = 0;
  for (; at + sizeof(cpu_vector) <= size; at += sizeof(cpu_vector))
    *(cpu_vector *)((char *)to + at) = (cpu_vector){0} + (signed char)byte;
  for (; at < size; at++)
    ((uint8_t *)to)[at] = byte;
}

/* An aligned load of a word is atomic, and so is each of its bytes. */
ALWAYS_INLINE uint64_t cpu_zero_bytes_acquire(const uint8_t *bytes) {
  const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f, gather = 0x0102040810204080;
  uint64_t bits = 0;
  for (unsigned part = 0; part < 8; part++) {
    const uint64_t word = __atomic_load_n((const uint64_t *)bytes + part, __ATOMIC_RELAXED);
    const uint64_t is_zero = ~(((word & low_bits) + low_bits) | word | low_bits) >> 7;
    bits |= is_zero * gather >> 56 << 8 * part;
  }
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return bits;
}
