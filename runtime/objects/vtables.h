/* objects/vtables.h: gives a small number, its row, to each vptr that objects are seen to hold.
 * Rows are never removed. Readers take no lock, and writers that of the instrumented modules. */
#pragma once
#include "objects/classes.h"

typedef uint32_t row_id; /* 0 is none: every row is taken. */
enum { ROW_BITS = 16, MAX_ROWS = 1 << ROW_BITS };

struct row {
  uintptr_t key; /* The vptr, with the object's distance from a granule in the top byte. */
  const struct vptrsan_class *given;      /* What the constructor passed. It is only compared. */
  const struct vptrsan_class *builder;    /* A copy of that, or null. */
  const struct vptrsan_class *definition; /* As the vtable's file knew the class, or null. */
  int32_t offset;                         /* Of the vptr, in the complete object. */
  int32_t destructor_slot;                /* The first of two, or -1. */
  trace_id unloaded;
  bool is_stale; /* A library that it points into has gone, or is about to. */
};

struct vtables {
  row_id index[4 * MAX_ROWS]; /* By the vptr's low bits, so that few pages are touched. */
  struct row rows[MAX_ROWS];
};
extern struct vtables vtables CORE_API(vtables);

ALWAYS_INLINE uintptr_t row_vptr(const struct row *row) { return row->key << 8 >> 8; }
ALWAYS_INLINE size_t row_misalignment(const struct row *row) { return row->key >> 56; }
ALWAYS_INLINE uintptr_t row_key(uintptr_t object, uintptr_t vptr) {
  return vptr | object % sizeof vptr << 56;
}
/* The load pairs with the store in `resolve`, which may bring a stale row back. */
ALWAYS_INLINE bool row_is_stale(const struct row *row) {
  return __atomic_load_n(&row->is_stale, __ATOMIC_ACQUIRE);
}
ALWAYS_INLINE const struct vptrsan_class *row_given(const struct row *row) {
  return __atomic_load_n(&row->given, __ATOMIC_RELAXED);
}
ALWAYS_INLINE bool row_is_current(const struct row *row, uintptr_t object, uintptr_t vptr) {
  return row->key == row_key(object, vptr) && !row_is_stale(row);
}
ALWAYS_INLINE size_t row_position(uintptr_t key) {
  return key / sizeof key % (2 * (size_t)MAX_ROWS);
}
static inline const struct vptrsan_class *row_class(const struct row *row) {
  return row->definition && (row->definition->subobjects || !row->builder) ? row->definition
                                                                           : row->builder;
}

KEEPS_REGISTERS row_id vtables_add(uintptr_t key, const struct vptrsan_class *builder);

/* `vptr` must be an address point. */
ALWAYS_INLINE row_id vtables_intern(uintptr_t object, uintptr_t vptr,
                                    const struct vptrsan_class *builder) {
  const row_id id =
      __atomic_load_n(&vtables.index[row_position(vptr)], __ATOMIC_ACQUIRE); /* See vtables_add. */
  const struct row *row = &vtables.rows[id];
  if (likely(object % sizeof vptr == 0) && likely(row->key == vptr) && likely(!row_is_stale(row)) &&
      likely(row_given(row) == builder)) {
    __builtin_assume(id && id < MAX_ROWS);
    return id;
  }
  return vtables_add(row_key(object, vptr), builder);
}

/* Whether a loaded module has an offset to the top and a type_info, or null, before `vptr`. */
bool vtables_has_header(uintptr_t vptr);
/* Whether `vptr` could be an address point in a loaded module. It may be any value. */
bool vtables_is_genuine(uintptr_t vptr) CORE_API(vtables_is_genuine);
/* The name of the class whose address point this is, by its record or its RTTI; else empty. */
void vtables_name(struct text *out, uintptr_t vptr);

/* Completes the rows for a module's vtables, which a library that started earlier may have used. */
void vtables_meet_module(uintptr_t begin, uintptr_t end);
/* Makes stale the rows that point into a module, which is running its last destructor. */
void vtables_forget_module(uintptr_t begin, uintptr_t end);
/* After dlclose: makes stale the rows whose vtable has gone, and blames `trace`. */
void vtables_sweep(trace_id trace) CORE_API(vtables_sweep);
