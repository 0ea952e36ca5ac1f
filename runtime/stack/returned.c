/* stack/returned.c: proves a use after return on the real stack. */
#include "stack/returned.h"
#include "base/bits.h"
#include "os/modules.h"
#include "os/threads.h"
#include "shadow/instrumented.h"
#include "trace/live_calls.h"
#include "trace/unwind.h"

/* The check itself uses this much stack, so on any stack these bytes below it hold none of the
 * program's variables. */
#define CHECK_STACK_BYTES (4 * KB)
enum { KNOWN_BUFFER_BITS = 9, BLOCK_ALIGNMENT = 16 };

static bool is_below_stack_pointer(uintptr_t address, const struct frame_record *entry) {
  return (uintptr_t)(entry + 1) - address <= CHECK_STACK_BYTES ||
         (threads_stack_holds(address) && live_calls_run_on_thread_stack(entry));
}

/* Returns whether `address` is in a live block of a coroutine whose stack was copied out and back
 * in. The copy restores the headers but not the shadow. The frame to search lies between `floor`
 * and `frame_pointer`. */
static bool is_in_restored_block(uintptr_t address, uintptr_t floor, uintptr_t frame_pointer) {
  for (uintptr_t at = round_down(address, BLOCK_ALIGNMENT); at > floor; at -= BLOCK_ALIGNMENT) {
    const struct frame_header *header = (const struct frame_header *)at;
    struct module module;
    if (at + sizeof *header <= frame_pointer && frame_header_is_intact(header) &&
        frame_header_frame_pointer(header) == frame_pointer &&
        modules_find((uintptr_t)header->frame, &module))
      return address - at < frame_header_extent(header);
  }
  return false;
}

/* Answers the same question with the unwind tables. They take microseconds, and an uninstrumented
 * library that lends out a buffer in its frame does so again and again. So a cache keeps each
 * instruction and distance at which such a buffer was found. */
static bool is_empty_by_unwinder(uintptr_t address, const struct frame_record *entry) {
  static uint64_t known_buffers[1 << KNOWN_BUFFER_BITS];
  const uint64_t key = entry->return_address ^ (address - (uintptr_t)entry) << CPU_ADDRESS_BITS;
  uint64_t *known = &known_buffers[key * HASH_MULTIPLIER >> (64 - KNOWN_BUFFER_BITS)];
  if (__atomic_load_n(known, __ATOMIC_RELAXED) == key)
    return false;
  struct live_call call;
  if (live_calls_holding(address, entry, &call) && instrumented_guards_all_locals(call.pc))
    return !is_in_restored_block(address, (uintptr_t)entry, call.frame_pointer);
  __atomic_store_n(known, key, __ATOMIC_RELAXED);
  return false;
}

bool returned_holds_no_variable(uintptr_t address, const struct frame_record *entry) {
  if (address < (uintptr_t)(entry + 1))
    return is_below_stack_pointer(address, entry);
  /* A function that guards all its locals keeps a frame pointer, so the chain of frame pointers can
   * be trusted while it runs through such functions. */
  for (const struct frame_record *inner = entry, *outer;
       instrumented_guards_all_locals(inner->return_address) && (outer = unwind_step(inner));
       inner = outer)
    if (address < (uintptr_t)(outer + 1))
      return !is_in_restored_block(address, (uintptr_t)inner, (uintptr_t)outer);
  return is_empty_by_unwinder(address, entry);
}
