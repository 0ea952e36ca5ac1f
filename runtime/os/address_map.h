/* os/address_map.h: the fixed addresses that several parts of the runtime know. */
#pragma once
#include "arch/cpu.h"
#include "base/bits.h"

#define HEAP_BEGIN ((uintptr_t)CPU_HEAP_BEGIN)
#define HEAP_BYTES (15 * TB)
#define HEAP_SLAB_BYTES (512 * GB) /* The slabs come first. */

ALWAYS_INLINE bool heap_owns(uintptr_t address) {
  return is_within(address, HEAP_BEGIN, HEAP_BYTES);
}

/* The fake stacks lie below every real stack, so that a callee's locals still have lower addresses
 * than its caller's. Each thread has one slot here, which holds its signal stack and then its fake
 * stack. */
#define FAKE_STACKS_BEGIN ((uintptr_t)CPU_FAKE_STACKS_BEGIN)
#define FAKE_STACK_RING_BYTES (256 * KB)
#define FAKE_STACK_SLOT_BYTES (2 * FAKE_STACK_RING_BYTES)
enum { FAKE_STACK_SLOTS = 1 << 16 };

static inline bool fake_stack_holds(uintptr_t address) {
  return is_within(address, FAKE_STACKS_BEGIN, FAKE_STACK_SLOTS * FAKE_STACK_SLOT_BYTES) &&
         address % FAKE_STACK_SLOT_BYTES >= FAKE_STACK_RING_BYTES;
}
