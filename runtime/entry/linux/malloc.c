/* entry/linux/malloc.c: replaces malloc and its relatives. */
#include "base/options.h"
#include "check/access.h"
#include "entry/linux/heap_calls.h"
#include "entry/linux/heap_library.h"
#include "entry/linux/intercept.h"
#include "entry/linux/other_allocator.h"
#include "entry/linux/ownership.h"
#include "generations/pointers.h"
#include "generations/slots.h"
#include "heap/large.h"
#include "stats/hooks.h"
#include <errno.h>
#include <stdlib.h>

DECLARE_REAL(void *, memcpy, (void *, const void *, size_t));
DECLARE_REAL(void *, memset, (void *, int, size_t));
DECLARE_REAL(size_t, strnlen, (const char *, size_t));

ALWAYS_INLINE void *allocate(size_t size, unsigned flags, const struct frame_record *frame) {
  void *block = hooks_allocate_fast(size, FAMILY_MALLOC, !flags, frame);
  return likely(block) ? block : heap_calls_allocate(size, 0, FAMILY_MALLOC, flags, frame);
}

ALWAYS_INLINE void *malloc_for(size_t size, const struct frame_record *frame) {
  return allocate(size, 0, frame);
}

static COLD_NOINLINE void *refuse(int error, const char *asan_kind, const char *sentence,
                                  const struct frame_record *frame) {
  heap_library_ensure_started();
  return check_refuse(error, asan_kind, sentence, frame);
}

REPLACE(void *, malloc, (size_t size)) { return malloc_for(size, THIS_FRAME()); }

REPLACE(void, free, (void *pointer)) {
  if (unlikely(!hooks_free_fast(pointer, FAMILY_MALLOC, SIZE_MAX, THIS_FRAME())) && pointer)
    heap_calls_free(pointer, FAMILY_MALLOC, SIZE_MAX, THIS_FRAME());
}

REPLACE(void *, calloc, (size_t count, size_t size)) {
  if (unlikely(__builtin_mul_overflow(count, size, &size)))
    return refuse(ENOMEM, "calloc-overflow", "The product of calloc's arguments overflows.",
                  THIS_FRAME());
  void *block = hooks_allocate_fast(size, FAMILY_MALLOC, false, THIS_FRAME());
  return likely(block) ? REAL(memset)(block, 0, size)
                       : heap_calls_allocate(size, 0, FAMILY_MALLOC, ALLOCATE_ZEROED, THIS_FRAME());
}

/* Does the work of realloc. The block always moves, so that a use of the old pointer is always
 * caught. */
static void *reallocate(void *pointer, size_t size, const struct frame_record *frame) {
  struct block old;
  if (!heap_owns((uintptr_t)pointer) && other_allocator_may_own(pointer))
    return other_allocator.realloc(pointer, size);
  heap_library_ensure_started();
  if (!check_find_freed_block(pointer, FAMILY_MALLOC, frame, &old))
    return NULL;
  void *block = size ? allocate(size, ALLOCATE_UNFILLED, frame) : NULL;
  if (size && !block)
    return NULL;
  /* The old block is claimed before the copy, so that a racing free cannot take its pages away. */
  trace_id trace;
  if (!check_claim_block(&old, FAMILY_MALLOC, SIZE_MAX, frame, &trace)) {
    heap_calls_free(block, FAMILY_MALLOC, SIZE_MAX, frame);
    return NULL;
  }
  const size_t kept = min_size(size, old.size);
  if (slots_are_in_use)
    pointers_copy_generations((uintptr_t)block, old.begin, kept);
  if (kept && !large_move((uintptr_t)block, old.begin, kept))
    REAL(memcpy)(block, pointer, kept);
  heap_fill(block, kept, size);
  check_finish_free(&old, trace);
  return block;
}

REPLACE(void *, realloc, (void *pointer, size_t size)) {
  return pointer ? reallocate(pointer, size, THIS_FRAME()) : malloc_for(size, THIS_FRAME());
}

REPLACE(void *, reallocarray, (void *pointer, size_t count, size_t size)) {
  if (__builtin_mul_overflow(count, size, &size))
    return refuse(ENOMEM, "reallocarray-overflow",
                  "The product of reallocarray's arguments overflows.", THIS_FRAME());
  if (!ownership_has_malloc) /* libc's version would call the program's realloc. */
    return realloc(pointer, size);
  return pointer ? reallocate(pointer, size, THIS_FRAME())
                 : heap_calls_allocate(size, 0, FAMILY_MALLOC, 0, THIS_FRAME());
}

/* An alignment that is not a power of two is rounded up, as glibc does, unless failed
 * allocations are to be reported. */
static void *allocate_aligned(size_t alignment, size_t size, const struct frame_record *frame) {
  if (alignment > SIZE_MAX / 2 + 1 ||
      (!is_power_of_two(alignment) && !options.allocator_may_return_null))
    return refuse(EINVAL, "invalid-allocation-alignment", "The alignment is no power of two.",
                  frame);
  return heap_calls_allocate(size, (size_t)1 << log2_ceil(alignment), FAMILY_MALLOC, 0, frame);
}

REPLACE(void *, memalign, (size_t alignment, size_t size)) {
  return allocate_aligned(alignment, size, THIS_FRAME());
}
REPLACE(void *, aligned_alloc, (size_t alignment, size_t size)) {
  /* C17 allows any size, so only the alignment can be wrong. */
  if (!is_power_of_two(alignment) && !options.allocator_may_return_null)
    return refuse(EINVAL, "invalid-aligned-alloc-alignment",
                  "aligned_alloc is given an alignment that is no power of two.", THIS_FRAME());
  return allocate_aligned(alignment, size, THIS_FRAME());
}
REPLACE(void *, valloc, (size_t size)) { return allocate_aligned(PAGE_BYTES, size, THIS_FRAME()); }

REPLACE(void *, pvalloc, (size_t size)) {
  if (round_up(size, PAGE_BYTES) < size)
    return refuse(ENOMEM, "pvalloc-overflow",
                  "pvalloc's size overflows when it is rounded up to whole pages.", THIS_FRAME());
  return allocate_aligned(PAGE_BYTES, round_up(max_size(size, 1), PAGE_BYTES), THIS_FRAME());
}

REPLACE(int, posix_memalign, (void **result, size_t alignment, size_t size)) {
  if (alignment < sizeof(void *) || !is_power_of_two(alignment)) {
    refuse(EINVAL, "invalid-posix-memalign-alignment",
           "posix_memalign's alignment must be a power of two, and at least the size of a pointer.",
           THIS_FRAME());
    return EINVAL;
  }
  void *block = allocate_aligned(alignment, size, THIS_FRAME());
  if (!block)
    return ENOMEM;
  access_write((void *)result, sizeof block, NULL, (struct caller){THIS_FRAME(), "posix_memalign"});
  *result = block;
  return 0;
}

INTERCEPT(size_t, malloc_usable_size, (void *pointer)) {
  if (!pointer || heap_owns((uintptr_t)pointer) || !other_allocator_may_own(pointer))
    return check_size_of(pointer, "malloc_usable_size", THIS_FRAME());
  return other_allocator.usable_size ? other_allocator.usable_size(pointer)
                                     : REAL(malloc_usable_size)(pointer);
}

/* Does the work of strdup and strndup. libc's versions keep no frame pointer, so the recorded stack
 * would lose their caller. */
static char *duplicate(const char *string, size_t limit, struct caller caller) {
  const size_t length = REAL(strnlen)(string, limit);
  access_read(string, min_size(length + 1, limit), caller);
  char *copy = ownership_has_malloc ? allocate(length + 1, ALLOCATE_UNFILLED, caller.frame)
                                    : malloc(length + 1);
  if (copy) {
    REAL(memcpy)(copy, string, length);
    copy[length] = 0;
  }
  return copy;
}

REPLACE(char *, strdup, (const char *string)) {
  return duplicate(string, PTRDIFF_MAX, (struct caller){THIS_FRAME(), "strdup"});
}
REPLACE(char *, strndup, (const char *string, size_t limit)) {
  return duplicate(string, limit, (struct caller){THIS_FRAME(), "strndup"});
}
