/* base/compiler.h: short names for the compiler's attributes and hints. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
/* Put this after the declaration of anything that the core library exports to the heap library. It
 * gives the symbol a prefix, so that it cannot clash with a name of the program's. */
#define CORE_API(name) __asm__("__vptrsan_core_" #name) EXPORT

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define COLD_NOINLINE __attribute__((cold, noinline))
/* The function saves the registers that it uses, so a fast path that seldom calls it does not have
 * to. */
#define KEEPS_REGISTERS __attribute__((preserve_most, noinline))
/* The same for the vector registers. Such a function must not call libc, which uses wider ones. */
#define KEEPS_ALL_REGISTERS __attribute__((preserve_all, noinline))
#define TAIL_CALL __attribute__((musttail)) return
#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define CACHE_ALIGNED __attribute__((aligned(64)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Stops the compiler from reordering accesses to memory, so that this thread's signal handlers see
 * them in program order. */
#define SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* A frame pointer points to this pair of words. Each entry point of the runtime passes its own
 * frame down, so that recorded stacks start in the program and hold none of the runtime's
 * frames. */
struct frame_record {
  const struct frame_record *outer;
  uintptr_t return_address;
};
#define THIS_FRAME() ((const struct frame_record *)__builtin_frame_address(0))

/* States an invariant. The tests' build checks it, and stops on the failing line. */
#ifdef VPTRSAN_ASSERTIONS
#define ASSERT(condition) (likely(condition) ? (void)0 : __builtin_trap())
#else
#define ASSERT(condition) ((void)sizeof(condition))
#endif
