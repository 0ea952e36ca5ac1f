/* entry/heap/allocate.c: the slow paths behind malloc, free, new and delete, and their reports. */
#include "base/options.h"
#include "entry/heap/entries.h"
#include "entry/heap/intercept.h"
#include "entry/heap/start.h"
#include "entry/heap/watchers.h"
#include "heap/heap.h"
#include "heap/stomp.h"
#include "os/modules.h"
#include "os/private_new.h"
#include "report/fault.h"
#include "shadow/side_stack.h"
#include <errno.h>
#include <malloc.h>

void __libc_free(void *pointer);
DECLARE_REAL(void *, memset, (void *, int, size_t));
DECLARE_REAL(struct mallinfo2, mallinfo2, (void));

static const char *const allocators[] = {"", "malloc", "operator new", "operator new[]"};
static const char *const releasers[] = {"", "free", "operator delete", "operator delete[]",
                                        "operator delete"};

void report_out_of_memory(size_t size, const struct frame_link *frame) {
  TEXT_ON_STACK(sentence, 160);
  text_add(&sentence,
           "A request for %zu bytes is more than the machine has, or than max_allocation_size_mb "
           "allows.",
           size);
  report_fault(&(struct fault){
      .kind = KIND_OUT_OF_MEMORY, .sentence = sentence.data, .frame = frame, .is_fatal = true});
}

void *allocate(size_t size, size_t alignment, block_state state, unsigned flags,
               const struct frame_link *frame) {
  heap_library_ensure_started();
  const trace_id trace = depot_capture(frame, EVENT_ALLOCATE, 0);
  bool is_zeroed = flags & ALLOCATE_ZEROED;
  void *block = heap_allocate(size, alignment, leak_check_state(state), trace, &is_zeroed);
  if (!block) {
    if (!options.allocator_may_return_null)
      report_out_of_memory(size, frame);
    errno = ENOMEM;
    return NULL;
  }
  if (flags & ALLOCATE_ZEROED && !is_zeroed)
    REAL(memset)(block, 0, size);
  if (heap_is_watched)
    watchers_allocated(block, size, trace);
  return block;
}

/* libc's allocator may have been reached by another name, or before this library was loaded. */
bool is_libcs_block(const void *pointer) {
  static bool libc_has_blocks;
  const uintptr_t address = (uintptr_t)pointer;
  struct module module;
  if (heap_owns(address) || address % MIN_ALIGNMENT || modules_find(address, &module) ||
      side_stack_holds(address) ||
      (address > (uintptr_t)THIS_FRAME() && threads_stack_holds(address)))
    return false;
  if (!libc_has_blocks) {
    const struct mallinfo2 use = REAL(mallinfo2)();
    libc_has_blocks = use.arena || use.hblks;
  }
  return libc_has_blocks;
}

PRINTF_LIKE(4)
static void report_release(enum kind kind, uintptr_t address, const struct frame_link *frame,
                           const char *format, ...) {
  TEXT_ON_STACK(sentence, 256);
  va_list arguments;
  va_start(arguments, format);
  text_add_list(&sentence, format, arguments);
  va_end(arguments);
  report_fault(
      &(struct fault){.kind = kind, .sentence = sentence.data, .address = address, .frame = frame});
}

static void report_second_release(const struct block *block, unsigned family,
                                  const struct frame_link *frame) {
  /* With no destructor to call, a second delete of an object gets this far. */
  if (family == FAMILY_MALLOC || !block->size || !pages_are_readable(block->begin) ||
      word_at(block->begin) != TOMBSTONE)
    return report_release(KIND_DOUBLE_FREE, block->begin, frame,
                          "Call to %s on a block that was already freed.", releasers[family]);
  const struct verdict verdict = {.state = OBJECT_DESTROYED,
                                  .cell = registry_get(block->begin),
                                  .vptr = TOMBSTONE,
                                  .destroys = true};
  static const struct {
    struct vptrsan_site site;
    char name;
  } deletion = {{.slot = -1, .use = VPTRSAN_USE_DELETE}, 0};
  report_fault(&(struct fault){
      .address = block->begin, .frame = frame, .verdict = &verdict, .site = &deletion.site});
}

/* An operator that its module keeps to itself reaches this library as malloc or free. */
static bool may_be_paired(const struct block *block, unsigned family,
                          const struct frame_link *frame) {
  if (family == FAMILY_MALLOC)
    return private_new_may_release(frame->return_address, (uintptr_t)free);
  const struct trace *allocation = depot_get(block->allocated);
  return (*block->state & STATE_FAMILY) == FAMILY_MALLOC && allocation && allocation->depth &&
         private_new_may_allocate(allocation->frames[0]);
}

static void check_pairing(const struct block *block, block_state state, size_t size,
                          const struct frame_link *frame) {
  const unsigned family = state & STATE_FAMILY, own_family = *block->state & STATE_FAMILY;
  if (own_family == FAMILY_POOL || family == FAMILY_POOL)
    return;
  if (family != own_family) {
    if (options.alloc_dealloc_mismatch && !may_be_paired(block, family, frame))
      report_release(KIND_ALLOC_DEALLOC_MISMATCH, block->begin, frame,
                     "A block from %s is released with %s.", allocators[own_family],
                     releasers[family]);
  } else if (!options.new_delete_type_mismatch) {
    return;
  } else if (size != SIZE_MAX && size != block->size &&
             !(family == FAMILY_NEW &&
               classify_may_be_deleted_by_base(block->begin, block->size))) {
    report_release(KIND_NEW_DELETE_TYPE_MISMATCH, block->begin, frame,
                   "A %zu-byte block is deleted as one of %zu bytes, as when a base has no virtual "
                   "destructor.",
                   block->size, size);
  } else if ((state ^ *block->state) & STATE_ALIGNMENT) {
    report_release(KIND_NEW_DELETE_TYPE_MISMATCH, block->begin, frame,
                   "%s and %s are given different alignments.", allocators[family],
                   releasers[family]);
  }
}

static NOINLINE bool find_any_released_block(void *pointer, block_state state, size_t size,
                                             const struct frame_link *frame, struct block *block) {
  const uintptr_t address = (uintptr_t)pointer;
  const unsigned family = state & STATE_FAMILY;
  heap_library_ensure_started();
  if (!heap_find(address, block) || block->begin != address) {
    /* An array of objects with destructors starts after its length. */
    const bool is_array = heap_find(address, block) &&
                          (*block->state & STATE_FAMILY) == FAMILY_NEW_ARRAY &&
                          family == FAMILY_NEW && address - block->begin <= MIN_ALIGNMENT;
    if (is_array)
      report_release(KIND_ALLOC_DEALLOC_MISMATCH, address, frame,
                     "A block from operator new[] is released with operator delete.");
    else
      report_release(KIND_BAD_FREE, address, frame,
                     "Call to %s on an address that is not the start of a heap block.",
                     releasers[family]);
    return false;
  }
  if (!*block->state) {
    report_second_release(block, family, frame);
    return false;
  }
  check_pairing(block, state, size, frame);
  const uintptr_t damage = address >= GUARDED_ZONE ? stomp_find_damage(block) : 0;
  if (damage)
    report_release(KIND_HEAP_BUFFER_OVERFLOW, damage, frame,
                   "The bytes beside a block, short of its guard page, were overwritten at some "
                   "time before this %s.",
                   releasers[family]);
  return true;
}

bool find_released_block(void *pointer, block_state state, size_t size,
                         const struct frame_link *frame, struct block *block) {
  size_t slot;
  if (!heap_find_small((uintptr_t)pointer, state, size, &slot))
    return find_any_released_block(pointer, state, size, frame, block);
  *block = slab_block(slab_of((uintptr_t)pointer), slot);
  return true;
}

void release_block(const struct block *block, const struct frame_link *frame) {
  if (heap_is_watched)
    watchers_freeing(block);
  heap_free(block, depot_capture(frame, EVENT_FREE, 0));
}

void release(void *pointer, block_state state, size_t size, const struct frame_link *frame) {
  struct block block;
  if (!pointer)
    return;
  if (!heap_owns((uintptr_t)pointer) && is_libcs_block(pointer))
    __libc_free(pointer);
  else if (find_released_block(pointer, state, size, frame, &block))
    release_block(&block, frame);
}
