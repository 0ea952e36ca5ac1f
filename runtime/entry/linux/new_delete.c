/* entry/linux/new_delete.c: replaces every global operator new and delete, under their mangled
 * names.
 *
 * Normally the operators use the heap directly. If the program replaces malloc or any operator, the
 * remaining operators must reach its replacements. They are then chained: they call each other as
 * the C++ standard specifies, and end in malloc and free. */
#include "entry/linux/new_delete.h"
#include "entry/linux/cxx_library.h"
#include "entry/linux/heap_calls.h"
#include "entry/linux/heap_library.h"
#include "entry/linux/intercept.h"
#include "entry/linux/ownership.h"
#include "os/output.h"
#include "stats/hooks.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

/* The definitions of the basic forms that the process uses. They may be the ones in this file. */
static void *(*process_new)(size_t size), *(*process_new_array)(size_t size);
static void *(*process_aligned_new)(size_t size, size_t alignment),
    *(*process_aligned_new_array)(size_t size, size_t alignment);
static void (*process_delete)(void *pointer), (*process_delete_array)(void *pointer);
static void (*process_aligned_delete)(void *pointer, size_t alignment),
    (*process_aligned_delete_array)(void *pointer, size_t alignment);
#define LOOK_UP(variable, name) ((variable) = (__typeof__(variable))dlsym(RTLD_DEFAULT, name))

static enum { UNDECIDED, DIRECT, CHAINED } mode;

/* OPERATOR begins a definition, and puts its name in a section so that all operators can be listed.
 */
extern const char *const __start_vptrsan_operators[], *const __stop_vptrsan_operators[];
#define OPERATOR(result, name, parameters)                                                         \
  __attribute__((section("vptrsan_operators"), used,                                               \
                 retain)) static const char *const name_of_##name = #name;                         \
  DEFINE_EXPORT(result, name, parameters)

/* Returns the name of an operator that the process takes from another module, or null. */
static const char *find_replaced_operator(void) {
  for (const char *const *name = __start_vptrsan_operators; name < __stop_vptrsan_operators; name++)
    if (!ownership_is_ours(*name))
      return *name;
  return NULL;
}

void new_delete_start(void) {
  const bool owns_malloc = ownership_is_ours("malloc") && ownership_is_ours("free");
  const char *replaced = find_replaced_operator();
  LOOK_UP(process_new, "_Znwm");
  LOOK_UP(process_new_array, "_Znam");
  LOOK_UP(process_aligned_new, "_ZnwmSt11align_val_t");
  LOOK_UP(process_aligned_new_array, "_ZnamSt11align_val_t");
  LOOK_UP(process_delete, "_ZdlPv");
  LOOK_UP(process_delete_array, "_ZdaPv");
  LOOK_UP(process_aligned_delete, "_ZdlPvSt11align_val_t");
  LOOK_UP(process_aligned_delete_array, "_ZdaPvSt11align_val_t");
  __atomic_store_n(&mode, owns_malloc && !replaced ? DIRECT : CHAINED, __ATOMIC_RELEASE);
  static bool has_told;
  if (owns_malloc && replaced) {
    heap_library_ensure_started();
    output_unchecked(&has_told,
                     "mix-ups of new, new[] and malloc are not checked, nor are blocks that new "
                     "does not get from malloc, because %s has its own operator new or delete. To "
                     "check them, link without it.",
                     ownership_definer_of(replaced));
  }
}

ALWAYS_INLINE bool is_direct(void) {
  if (unlikely(mode == UNDECIDED))
    new_delete_start();
  return mode == DIRECT;
}

/* Makes one attempt to allocate. Returns null if it fails. */
static void *try_new(size_t size, size_t alignment, unsigned family,
                     const struct frame_record *frame) {
  if (is_direct())
    return is_power_of_two(alignment) || !alignment
               ? heap_calls_allocate(size, alignment, block_state_for(family, alignment), 0, frame)
               : check_refuse(EINVAL, "invalid-allocation-alignment",
                              "operator new is given an alignment that is no power of two.", frame);
  return alignment
             ? aligned_alloc(alignment, max_size(round_up(max_size(size, 1), alignment), size))
             : malloc(max_size(size, 1));
}

static NOINLINE void *new_or_throw(size_t size, size_t alignment, unsigned family,
                                   const struct frame_record *frame) {
  void *block;
  for (new_handler *handler; !(block = try_new(size, alignment, family, frame)) &&
                             (handler = cxx_library_new_handler(frame));)
    handler();
  if (block)
    return block;
  cxx_library_throw_bad_alloc(frame);
  check_report_out_of_memory(size, frame);
  abort();
}

static NOINLINE void *new_slow(size_t size, size_t alignment, unsigned family,
                               const struct frame_record *frame) {
  if (is_direct() || family == FAMILY_NEW)
    return new_or_throw(size, alignment, family, frame);
  return alignment ? process_aligned_new(size, alignment) : process_new(size);
}

ALWAYS_INLINE void *new_fast(size_t size, unsigned family, const struct frame_record *frame) {
  void *block =
      likely(mode == DIRECT) ? hooks_allocate_fast(size, (block_state)family, true, frame) : NULL;
  return likely(block) ? block : new_slow(size, 0, family, frame);
}

/* Does the work of the nothrow forms. C cannot catch an exception, so if a new-handler or a
 * replaced operator might throw, the C++ library's own nothrow form is called. */
static void *new_or_null(size_t size, size_t alignment, unsigned family, const char *name,
                         const struct frame_record *frame) {
  void *block = is_direct() ? try_new(size, alignment, family, frame) : NULL;
  if (block || (is_direct() && !cxx_library_new_handler(frame)))
    return block;
  static const char tag;
  void *next = dlsym(RTLD_NEXT, name);
  if (next)
    return alignment ? ((void *(*)(size_t, size_t, const void *))next)(size, alignment, &tag)
                     : ((void *(*)(size_t, const void *))next)(size, &tag);
  if (is_direct())
    return NULL;
  if (family == FAMILY_NEW)
    return alignment ? process_aligned_new(size, alignment) : process_new(size);
  return alignment ? process_aligned_new_array(size, alignment) : process_new_array(size);
}

#define NOTHROW_NEW(name, family)                                                                  \
  OPERATOR(void *, name##RKSt9nothrow_t, (size_t size)) {                                          \
    return new_or_null(size, 0, family, #name "RKSt9nothrow_t", THIS_FRAME());                     \
  }                                                                                                \
  OPERATOR(void *, name##St11align_val_tRKSt9nothrow_t, (size_t size, size_t alignment)) {         \
    return new_or_null(size, alignment, family, #name "St11align_val_tRKSt9nothrow_t",             \
                       THIS_FRAME());                                                              \
  }

#define NEW_FORMS(name, family)                                                                    \
  OPERATOR(void *, name, (size_t size)) { return new_fast(size, family, THIS_FRAME()); }           \
  OPERATOR(void *, name##St11align_val_t, (size_t size, size_t alignment)) {                       \
    return new_slow(size, alignment, family, THIS_FRAME());                                        \
  }                                                                                                \
  NOTHROW_NEW(name, family)

NEW_FORMS(_Znwm, FAMILY_NEW)
NEW_FORMS(_Znam, FAMILY_NEW_ARRAY)

/* A basic form of delete is one that takes neither a size nor nothrow. When the operators are
 * chained, every other form calls its basic one. */
static NOINLINE void delete_slow(void *pointer, size_t size, size_t alignment, unsigned family,
                                 bool is_basic, const struct frame_record *frame) {
  if (is_direct())
    heap_calls_free(pointer, block_state_for(family, alignment), size, frame);
  else if (family == FAMILY_NEW_ARRAY && !is_basic)
    alignment ? process_aligned_delete_array(pointer, alignment) : process_delete_array(pointer);
  else if (family == FAMILY_NEW_ARRAY || !is_basic)
    alignment ? process_aligned_delete(pointer, alignment) : process_delete(pointer);
  else
    free(pointer);
}

ALWAYS_INLINE void delete_fast(void *pointer, size_t size, unsigned family, bool is_basic,
                               const struct frame_record *frame) {
  /* The mode needs no test here. Chained operators make no blocks of these families, so the fast
   * path fails for them. */
  if (unlikely(!hooks_free_fast(pointer, (block_state)family, size, frame)))
    delete_slow(pointer, size, 0, family, is_basic, frame);
}

#define DELETE_FORMS(name, family)                                                                 \
  OPERATOR(void, name, (void *pointer)) {                                                          \
    delete_fast(pointer, SIZE_MAX, family, true, THIS_FRAME());                                    \
  }                                                                                                \
  OPERATOR(void, name##m, (void *pointer, size_t size)) {                                          \
    delete_fast(pointer, size, family, false, THIS_FRAME());                                       \
  }                                                                                                \
  OPERATOR(void, name##RKSt9nothrow_t, (void *pointer)) {                                          \
    delete_slow(pointer, SIZE_MAX, 0, family, false, THIS_FRAME());                                \
  }                                                                                                \
  OPERATOR(void, name##St11align_val_t, (void *pointer, size_t alignment)) {                       \
    delete_slow(pointer, SIZE_MAX, alignment, family, true, THIS_FRAME());                         \
  }                                                                                                \
  OPERATOR(void, name##mSt11align_val_t, (void *pointer, size_t size, size_t alignment)) {         \
    delete_slow(pointer, size, alignment, family, false, THIS_FRAME());                            \
  }                                                                                                \
  OPERATOR(void, name##St11align_val_tRKSt9nothrow_t, (void *pointer, size_t alignment)) {         \
    delete_slow(pointer, SIZE_MAX, alignment, family, false, THIS_FRAME());                        \
  }

DELETE_FORMS(_ZdlPv, FAMILY_NEW)
DELETE_FORMS(_ZdaPv, FAMILY_NEW_ARRAY)
