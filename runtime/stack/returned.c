/* stack/returned.c: finds uses after return on the real stack. */
#include "stack/returned.h"
#include "base/bits.h"
#include "os/modules.h"
#include "os/threads.h"
#include "shadow/instrumented.h"
#include "trace/live_calls.h"
#include "trace/unwind.h"

/* A check uses this much stack itself, so on any stack these bytes below it belong to nobody. */
#define CHECK_STACK_BYTES (4 * KB)
enum { EXCUSE_BITS = 9, BLOCK_ALIGNMENT = 16 };

static bool is_below_stack_pointer(uintptr_t address, const struct frame_record *chain) {
  return (uintptr_t)(chain + 1) - address <= CHECK_STACK_BYTES ||
         (threads_stack_holds(address) && live_calls_run_on_thread_stack(chain));
}

/* A coroutine's frames that were copied out and in again have their headers back, but not their
 * shadow. `floor` is the bottom of the frame whose frame pointer is `link`. */
static bool is_in_restored_block(uintptr_t address, uintptr_t floor, uintptr_t link) {
  for (uintptr_t at = round_down(address, BLOCK_ALIGNMENT); at > floor; at -= BLOCK_ALIGNMENT) {
    const struct frame_header *header = (const struct frame_header *)at;
    struct module module;
    if (at + sizeof *header <= link && frame_header_is_intact(header) &&
        frame_header_link(header) == link && modules_find((uintptr_t)header->frame, &module))
      return address - at < frame_header_extent(header);
  }
  return false;
}

/* The unwinder takes microseconds, and a library that lends a buffer in its frame does so again and
 * again. So each instruction remembers the distances at which it has met such a buffer. */
static bool is_empty_by_unwinder(uintptr_t address, const struct frame_record *chain) {
  static uint64_t excuses[1 << EXCUSE_BITS];
  const uint64_t key = chain->return_address ^ (address - (uintptr_t)chain) << 47;
  uint64_t *excuse = &excuses[key * HASH_MULTIPLIER >> (64 - EXCUSE_BITS)];
  if (__atomic_load_n(excuse, __ATOMIC_RELAXED) == key)
    return false;
  struct live_call call;
  if (live_calls_holding(address, chain, &call) && instrumented_guards_all_locals(call.pc))
    return !is_in_restored_block(address, (uintptr_t)chain, call.link);
  __atomic_store_n(excuse, key, __ATOMIC_RELAXED);
  return false;
}

bool returned_holds_no_variable(uintptr_t address, const struct frame_record *chain) {
  if (address < (uintptr_t)(chain + 1))
    return is_below_stack_pointer(address, chain);
  /* Such a function keeps a frame pointer, so the chain is true as long as it runs through them. */
  for (const struct frame_record *inner = chain, *outer;
       instrumented_guards_all_locals(inner->return_address) && (outer = unwind_step(inner));
       inner = outer)
    if (address < (uintptr_t)(outer + 1))
      return !is_in_restored_block(address, (uintptr_t)inner, (uintptr_t)outer);
  return is_empty_by_unwinder(address, chain);
}
