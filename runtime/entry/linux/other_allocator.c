/* entry/linux/other_allocator.c: lets blocks pass between the runtime's heap and the allocator that
 * it has displaced. That allocator's functions are redirected to stand-ins. The stand-ins are not
 * exported, because programs detect an allocator by its function names. */
#include "entry/linux/other_allocator.h"
#include "check/allocation.h"
#include "entry/linux/intercept.h"
#include "heap/heap.h"
#include "os/modules.h"
#include "stack/fake_stack.h"
#include <malloc.h>

void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *pointer, size_t size);
void __libc_free(void *pointer);
DECLARE_REAL(void *, memcpy, (void *, const void *, size_t));
DECLARE_REAL(struct mallinfo2, mallinfo2, (void));

struct other_allocator other_allocator = {__libc_calloc, __libc_realloc, __libc_free, NULL};
static bool has_blocks;

/* Even libc's allocator may have blocks: the program may have called it by another name, or before
 * this library was loaded. */
bool other_allocator_may_own(const void *pointer) {
  const uintptr_t address = (uintptr_t)pointer;
  /* Unlike libc, the others align their smallest blocks to a word. */
  const size_t alignment = other_allocator.usable_size ? sizeof(void *) : MIN_ALIGNMENT;
  struct module module;
  if (heap_owns(address) || address % alignment || modules_find(address, &module) ||
      fake_stack_holds(address) ||
      (address > (uintptr_t)THIS_FRAME() && threads_stack_holds(address)))
    return false;
  if (!has_blocks) {
    const struct mallinfo2 use = REAL(mallinfo2)();
    has_blocks = use.arena || use.hblks;
  }
  return has_blocks;
}

/* Every function in the table takes integers and pointers only, and all of them in registers. */
enum { MAX_ARGUMENTS = 6 };
typedef uintptr_t any_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

struct call {
  any_function *real;
  uintptr_t arguments[MAX_ARGUMENTS];
  size_t block; /* The index of the argument that is the block. Any new size follows it. */
  const struct frame_record *frame;
};

static void *block_of(const struct call *call) { return (void *)call->arguments[call->block]; }
static size_t new_size_of(const struct call *call) { return call->arguments[call->block + 1]; }

static uintptr_t call_real(const struct call *call) {
  const uintptr_t *a = call->arguments;
  return call->real(a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* These allocators accept blocks from malloc and from new alike, so the block is freed as whichever
 * family it has. */
static uintptr_t free_block(const struct call *call) {
  struct block block;
  const block_state state = heap_find((uintptr_t)block_of(call), &block) ? *block.state : 0;
  check_free(block_of(call), state ? state : FAMILY_MALLOC, SIZE_MAX, call->frame);
  return 0;
}

static uintptr_t size_of_block(const struct call *call) {
  struct block block;
  return heap_find((uintptr_t)block_of(call), &block) && *block.state ? block.size : 0;
}

static uintptr_t keep_if_it_fits(const struct call *call) {
  return new_size_of(call) <= size_of_block(call) ? (uintptr_t)block_of(call) : 0;
}

/* Resizes one of the runtime's blocks with the other allocator's function. That function gets a
 * copy of the block in its own heap, so that its flags, arenas and alignments all apply.
 * `null_frees` says that the function has freed the copy if it returns null. */
static uintptr_t resize_copy(const struct call *call, bool null_frees) {
  struct block block;
  if (!check_find_freed_block(block_of(call), FAMILY_MALLOC, call->frame, &block))
    return 0;
  /* The copy is zeroed because a function that zeroes new bytes starts at the usable size. */
  void *copy = other_allocator.calloc(1, max_size(block.size, 1));
  if (!copy)
    return 0;
  REAL(memcpy)(copy, block_of(call), block.size);
  struct call with_copy = *call;
  with_copy.arguments[call->block] = (uintptr_t)copy;
  const uintptr_t result = call_real(&with_copy);
  if (result || null_frees)
    free_block(call);
  else
    other_allocator.free(copy);
  return result;
}

/* These differ in what a null result means: the old block is kept, is freed, or is freed if the new
 * size is 0. */
static uintptr_t hand_over(const struct call *call) { return resize_copy(call, false); }
static uintptr_t hand_over_for_good(const struct call *call) { return resize_copy(call, true); }
static uintptr_t hand_over_unless_empty(const struct call *call) {
  return resize_copy(call, !new_size_of(call));
}

#define FUNCTION(name, action, index)                                                              \
  static any_function *original_##name;                                                            \
  static uintptr_t stand_in_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,             \
                                   uintptr_t e, uintptr_t f) {                                     \
    if (!heap_owns((index) ? b : a))                                                               \
      TAIL_CALL original_##name(a, b, c, d, e, f);                                                 \
    return action(&(struct call){original_##name, {a, b, c, d, e, f}, index, THIS_FRAME()});       \
  }
#include "entry/linux/other_allocator.def"
#undef FUNCTION

static const struct stand_in {
  const char *name;
  any_function *function, **original;
} stand_ins[] = {
#define FUNCTION(name, action, index) {#name, stand_in_##name, &original_##name},
#include "entry/linux/other_allocator.def"
#undef FUNCTION
};

/* These functions say how many bytes of malloc(size) a program may use. With the runtime's heap,
 * that is exactly `size`. */
static const char *const size_estimates[] = {"nallocx", "tc_nallocx", "malloc_good_size",
                                             "mi_good_size", "mi_malloc_good_size"};
static size_t exact_size(size_t size) { return size; }

EXPORT void *operator_new(size_t size) __asm__("_Znwm");
EXPORT void __lsan_ignore_object(const void *pointer);

/* The operator new that the other allocator itself calls. What it allocates is no leak of the
 * program's, and tcmalloc does lose one block. */
static void *new_for_allocator(size_t size) {
  void *block = operator_new(size);
  __lsan_ignore_object(block);
  return block;
}

#define FIND(module, name, like) ((__typeof__(other_allocator.like))symbols_find(module, name))

void other_allocator_adopt(const symbols_module *module) {
  const struct other_allocator found = {
      FIND(module, "calloc", calloc), FIND(module, "realloc", realloc), FIND(module, "free", free),
      FIND(module, "malloc_usable_size", usable_size)};
  if (!other_allocator.usable_size && found.calloc && found.realloc && found.free &&
      found.usable_size) {
    other_allocator = found;
    has_blocks = true;
  }
  for (const struct stand_in *at = stand_ins; at < stand_ins + COUNT_OF(stand_ins); at++)
    if (!*at->original && (*at->original = (any_function *)symbols_find(module, at->name)))
      symbols_redirect(module, at->name, (uintptr_t)at->function);
  for (size_t i = 0; i < COUNT_OF(size_estimates); i++)
    symbols_redirect(module, size_estimates[i], (uintptr_t)exact_size);
  symbols_bind(module, "_Znwm", (uintptr_t)new_for_allocator);
}
