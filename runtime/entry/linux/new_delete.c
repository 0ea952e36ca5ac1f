/* entry/linux/new_delete.c: every global operator new and delete, by their mangled names.
 *
 * If the program replaces malloc or any operator, the rest must reach its replacements. They then
 * call each other as the C++ standard lays down, and end in malloc and free. */
#include "entry/linux/entries.h"
#include "entry/linux/heap_library.h"
#include "entry/linux/intercept.h"
#include "os/output.h"
#include "report/fault.h"
#include "stats/hooks.h"
#include <dlfcn.h>
#include <stdlib.h>

/* The process's definitions of the basic forms, which may be the ones below. */
static void *(*process_new)(size_t size), *(*process_new_array)(size_t size);
static void *(*process_aligned_new)(size_t size, size_t alignment),
    *(*process_aligned_new_array)(size_t size, size_t alignment);
static void (*process_delete)(void *pointer), (*process_delete_array)(void *pointer);
static void (*process_aligned_delete)(void *pointer, size_t alignment),
    (*process_aligned_delete_array)(void *pointer, size_t alignment);
#define LOOK_UP(variable, name) ((variable) = (__typeof__(variable))dlsym(RTLD_DEFAULT, name))

/* Declared weak, these make the linker export a static C++ library's definitions. A weak
 * reference pulls nothing out of an archive, so the link flags ask for the second. */
typedef void new_handler(void);
EXPORT __attribute__((weak)) new_handler *get_new_handler(void) __asm__("_ZSt15get_new_handlerv");
EXPORT __attribute__((weak)) void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");

static enum { UNDECIDED, DIRECT, CHAINED } mode;

extern const char *const __start_vptrsan_operators[], *const __stop_vptrsan_operators[];
#define OPERATOR(result, name, parameters)                                                         \
  __attribute__((section("vptrsan_operators"), used,                                               \
                 retain)) static const char *const name_of_##name = #name;                         \
  REPLACE(result, name, parameters)

/* The name of an operator that the process takes from elsewhere, or null. */
static const char *find_replaced_operator(void) {
  for (const char *const *name = __start_vptrsan_operators; name < __stop_vptrsan_operators; name++)
    if (!heap_library_provides(*name))
      return *name;
  return NULL;
}

void new_delete_start(void) {
  const bool owns_malloc = heap_library_provides("malloc") && heap_library_provides("free");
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
                     heap_library_definer_of(replaced));
  }
}

ALWAYS_INLINE bool is_direct(void) {
  if (unlikely(mode == UNDECIDED))
    new_delete_start();
  return mode == DIRECT;
}

static void *try_new(size_t size, size_t alignment, unsigned family,
                     const struct frame_record *frame) {
  if (is_direct())
    return is_power_of_two(alignment) || !alignment
               ? check_allocate(size, alignment, state_for(family, alignment), 0, frame)
               : NULL;
  return alignment
             ? aligned_alloc(alignment, max_size(round_up(max_size(size, 1), alignment), size))
             : malloc(max_size(size, 1));
}

/* The C++ library may have been loaded after this one, and out of its sight. */
static void *from_cxx_library(void *linked, const char *name, const struct frame_record *frame) {
  Dl_info caller;
  if (linked || !dladdr((void *)frame->return_address, &caller))
    return linked;
  void *library = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return library ? dlsym(library, name) : NULL;
}

static new_handler *current_handler(const struct frame_record *frame) {
  new_handler *(*get)(void) = (new_handler * (*)(void))
      from_cxx_library((void *)get_new_handler, "_ZSt15get_new_handlerv", frame);
  return get ? get() : NULL;
}

static NOINLINE void *new_or_throw(size_t size, size_t alignment, unsigned family,
                                   const struct frame_record *frame) {
  void *block;
  for (new_handler *handler;
       !(block = try_new(size, alignment, family, frame)) && (handler = current_handler(frame));)
    handler();
  if (block)
    return block;
  new_handler *thrower =
      (new_handler *)from_cxx_library((void *)throw_bad_alloc, "_ZSt17__throw_bad_allocv", frame);
  /* A static C++ library that hides or lacks the function catches what the shared one throws. */
  void *shared = thrower ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
  if (shared)
    thrower = (new_handler *)dlsym(shared, "_ZSt17__throw_bad_allocv");
  if (thrower)
    thrower();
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
  void *block = likely(mode == DIRECT) ? allocate_fast(size, (block_state)family, frame) : NULL;
  return likely(block) ? block : new_slow(size, 0, family, frame);
}

/* C cannot catch, so where a throw is possible, the C++ library's own form does the work. */
static void *new_or_null(size_t size, size_t alignment, unsigned family, const char *name,
                         const struct frame_record *frame) {
  void *block = is_direct() ? try_new(size, alignment, family, frame) : NULL;
  if (block || (is_direct() && !current_handler(frame)))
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

/* A basic form takes neither a size nor nothrow. Every other form is defined by its basic one. */
static NOINLINE void delete_slow(void *pointer, size_t size, size_t alignment, unsigned family,
                                 bool is_basic, const struct frame_record *frame) {
  if (is_direct())
    check_free(pointer, state_for(family, alignment), size, frame);
  else if (family == FAMILY_NEW_ARRAY && !is_basic)
    alignment ? process_aligned_delete_array(pointer, alignment) : process_delete_array(pointer);
  else if (family == FAMILY_NEW_ARRAY || !is_basic)
    alignment ? process_aligned_delete(pointer, alignment) : process_delete(pointer);
  else
    free(pointer);
}

ALWAYS_INLINE void delete_fast(void *pointer, size_t size, unsigned family, bool is_basic,
                               const struct frame_record *frame) {
  /* Chained operators never make blocks of these families. */
  if (unlikely(!release_fast(pointer, (block_state)family, size, frame)))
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
