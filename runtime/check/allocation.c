/* check/allocation.c: the slow paths behind malloc, free, new and delete, and their reports. */
#include "check/allocation.h"
#include "base/options.h"
#include "check/access.h"
#include "check/pairing.h"
#include "heap/guard_pages.h"
#include "heap/heap.h"
#include "leak/leak_check.h"
#include "os/clock.h"
#include "stats/hooks.h"
#include "stats/memory_limit.h"
#include <errno.h>

/* The names of the functions that allocate and free, indexed by family. */
static const char *const allocators[] = {"", "malloc", "operator new", "operator new[]"};
static const char *const deallocators[] = {"", "free", "operator delete", "operator delete[]",
                                           "operator delete"};

void check_report_out_of_memory(size_t size, const struct frame_record *frame) {
  TEXT_ON_STACK(sentence, 160);
  text_add(&sentence,
           "A request for %zu bytes is more than the machine has, or than max_allocation_size_mb "
           "allows.",
           size);
  access_report(
      &(struct fault){.kind = KIND_OUT_OF_MEMORY,
                      .asan_kind = heap_is_too_large(size) ? "allocation-size-too-big" : NULL,
                      .sentence = sentence.data,
                      .frame = frame,
                      .is_fatal = true});
}

void *check_refuse(int error, const char *asan_kind, const char *sentence,
                   const struct frame_record *frame) {
  if (!options.allocator_may_return_null)
    access_report(&(struct fault){.kind = error == ENOMEM ? KIND_OUT_OF_MEMORY : KIND_BAD_ARGUMENT,
                                  .asan_kind = asan_kind,
                                  .sentence = sentence,
                                  .frame = frame,
                                  .is_fatal = error == ENOMEM});
  errno = error;
  return NULL;
}

size_t check_size_of(const void *pointer, const char *function, const struct frame_record *frame) {
  struct block block;
  if (heap_find((uintptr_t)pointer, &block) && *block.state && block.begin == (uintptr_t)pointer)
    return block.size;
  if (!pointer || !options.check_malloc_usable_size)
    return 0;
  TEXT_ON_STACK(kind, 64);
  TEXT_ON_STACK(sentence, 160);
  text_add(&kind, "bad-%s", function);
  text_add(&sentence, "Call to %s on an address that is not the start of a live heap block.",
           function);
  access_report(&(struct fault){.kind = KIND_BAD_ARGUMENT,
                                .asan_kind = kind.data,
                                .sentence = sentence.data,
                                .address = (uintptr_t)pointer,
                                .frame = frame});
  return 0;
}

void *check_allocate(size_t size, size_t alignment, block_state state, unsigned flags,
                     const struct frame_record *frame) {
  if (memory_limit_is_set() && !memory_limit_allows(size))
    return check_refuse(ENOMEM, "rss-limit-exceeded",
                        "The process uses more memory than soft_rss_limit_mb allows.", frame);
  const trace_id trace = depot_capture(frame, EVENT_ALLOCATE, 0);
  bool is_zeroed = flags & ALLOCATE_ZEROED;
  void *block = heap_allocate(size, alignment, leak_check_state(state), trace, &is_zeroed);
  if (!block) {
    if (!options.allocator_may_return_null)
      check_report_out_of_memory(size, frame);
    errno = ENOMEM;
    return NULL;
  }
  if (flags & ALLOCATE_ZEROED && !is_zeroed)
    bytes_fill(block, 0, size);
  if (!flags)
    heap_fill(block, 0, size);
  if (heap_has_hooks)
    hooks_allocated(block, size, trace);
  return block;
}

PRINTF_LIKE(4)
static void report_free(enum kind kind, uintptr_t address, const struct frame_record *frame,
                        const char *format, ...) {
  TEXT_ON_STACK(sentence, 256);
  va_list arguments;
  va_start(arguments, format);
  text_add_list(&sentence, format, arguments);
  va_end(arguments);
  access_report(
      &(struct fault){.kind = kind, .sentence = sentence.data, .address = address, .frame = frame});
}

static void report_double_free(const struct block *block, unsigned family,
                               const struct frame_record *frame) {
  /* A second delete of an object gets this far if it has no destructor to call. The tombstone vptr
   * shows that case, which is reported as an error on the object. */
  if (family == FAMILY_MALLOC || !block->size || !slab_zone_holds(block->begin) ||
      !pages_are_readable(block->begin) || word_at(block->begin) != TOMBSTONE)
    return report_free(KIND_DOUBLE_FREE, block->begin, frame,
                       "Call to %s on a block that was already freed.", deallocators[family]);
  const struct verdict verdict = {.state = OBJECT_DESTROYED,
                                  .record = registry_get(block->begin),
                                  .vptr = TOMBSTONE,
                                  .destroys = true};
  static const struct {
    struct vptrsan_site site;
    char name;
  } deletion = {{.slot = -1, .use = VPTRSAN_USE_DELETE}, 0};
  access_report(&(struct fault){
      .address = block->begin, .frame = frame, .verdict = &verdict, .site = &deletion.site});
}

/* Returns whether a mismatch of families may be only apparent. An operator new or delete that a
 * module keeps to itself reaches this library as a call of malloc or free. */
static bool may_be_paired(const struct block *block, unsigned family,
                          const struct frame_record *frame) {
  if (family == FAMILY_MALLOC)
    return !pairing_is_plain_free(frame->return_address, block);
  const struct trace *allocation = depot_get(block->allocated);
  return (*block->state & STATE_FAMILY) == FAMILY_MALLOC && allocation && allocation->depth &&
         !pairing_is_plain_malloc(allocation->frames[0]);
}

/* Reports a free whose family, size or alignment differs from that of the allocation. */
static void check_pairing(const struct block *block, block_state state, size_t size,
                          const struct frame_record *frame) {
  const unsigned family = state & STATE_FAMILY, own_family = *block->state & STATE_FAMILY;
  if (own_family == FAMILY_POOL || family == FAMILY_POOL)
    return;
  if (family != own_family) {
    if (options.alloc_dealloc_mismatch && !may_be_paired(block, family, frame))
      report_free(KIND_ALLOC_DEALLOC_MISMATCH, block->begin, frame,
                  "A block from %s is released with %s.", allocators[own_family],
                  deallocators[family]);
  } else if (!options.new_delete_type_mismatch) {
    return;
  } else if (size != SIZE_MAX && size != block->size &&
             !(family == FAMILY_NEW &&
               classify_may_be_deleted_by_base(block->begin, block->size))) {
    report_free(KIND_NEW_DELETE_TYPE_MISMATCH, block->begin, frame,
                "A %zu-byte block is deleted as one of %zu bytes, as when a base has no virtual "
                "destructor.",
                block->size, size);
  } else if ((state ^ *block->state) & STATE_ALIGNMENT) {
    report_free(KIND_NEW_DELETE_TYPE_MISMATCH, block->begin, frame,
                "%s and %s are given different alignments.", allocators[family],
                deallocators[family]);
  }
}

bool check_find_freed_block(void *pointer, block_state state, const struct frame_record *frame,
                            struct block *block) {
  const uintptr_t address = (uintptr_t)pointer;
  const unsigned family = state & STATE_FAMILY;
  if (!heap_find(address, block) || block->begin != address) {
    /* An array of objects with destructors starts after the array cookie, so a plain delete of it
     * passes an address just inside the block. */
    const bool is_array = heap_find(address, block) &&
                          (*block->state & STATE_FAMILY) == FAMILY_NEW_ARRAY &&
                          family == FAMILY_NEW && address - block->begin <= MIN_ALIGNMENT;
    if (is_array)
      report_free(KIND_ALLOC_DEALLOC_MISMATCH, address, frame,
                  "A block from operator new[] is released with operator delete.");
    else
      report_free(KIND_BAD_FREE, address, frame,
                  "Call to %s on an address that is not the start of a heap block.",
                  deallocators[family]);
    return false;
  }
  if (!*block->state) {
    report_double_free(block, family, frame);
    return false;
  }
  return true;
}

/* Waits for the free that won a race to finish, so that the report describes a freed block. The
 * wait is bounded, because this may be a signal handler that has interrupted that very free. */
static void await_free(const struct block *block) {
  for (int tries = 0; tries < 1000 && __atomic_load_n(block->state, __ATOMIC_ACQUIRE); tries++)
    clock_sleep_ns(NS_PER_MS);
}

bool check_claim_block(const struct block *block, block_state state, size_t size,
                       const struct frame_record *frame, trace_id *trace) {
  const unsigned family = state & STATE_FAMILY;
  *trace = depot_capture(frame, EVENT_FREE, 0);
  if (!heap_claim(block, *trace)) {
    await_free(block);
    report_double_free(block, family, frame);
    return false;
  }
  check_pairing(block, state, size, frame);
  const uintptr_t damage = block->begin >= GUARDED_ZONE ? guard_pages_find_damage(block) : 0;
  if (damage)
    report_free(KIND_HEAP_BUFFER_OVERFLOW, damage, frame,
                "The bytes beside a block, short of its guard page, were overwritten at some "
                "time before this %s.",
                deallocators[family]);
  return true;
}

void check_finish_free(const struct block *block, trace_id trace) {
  if (heap_has_hooks)
    hooks_freeing(block);
  heap_free_claimed(block, trace);
}

void check_free(void *pointer, block_state state, size_t size, const struct frame_record *frame) {
  struct block block;
  trace_id trace;
  ASSERT(pointer);
  if (heap_has_hooks && hooks_keep(pointer))
    return;
  if (check_find_freed_block(pointer, state, frame, &block) &&
      check_claim_block(&block, state, size, frame, &trace))
    check_finish_free(&block, trace);
}

bool check_is_bypassed_block(const void *pointer) {
  struct block block;
  /* A pool's own slot may lie in a heap block too, even at its start, so the family must match. */
  return heap_find((uintptr_t)pointer, &block) && block.begin == (uintptr_t)pointer &&
         (!*block.state || (*block.state & STATE_FAMILY) == FAMILY_POOL);
}
