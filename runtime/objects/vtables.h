/* objects/vtables.h: gives a small number, its row, to each vptr that objects are seen to hold.
 * Rows are never removed. Readers take no lock, and writers that of the instrumented modules. */
#pragma once
#include "objects/classes.h"

typedef uint32_t vtable_id; /* 0 is none: every row is taken. */
enum { VTABLE_ID_BITS = 16, MAX_VTABLES = 1 << VTABLE_ID_BITS };

struct vtable_record {
  uintptr_t key; /* The vptr, with the object's distance from a granule in the top byte. */
  const struct vptrsan_class *given; /* What the constructor passed. It is only compared. */
  const struct vptrsan_class *constructor_class; /* A copy of that, or null. */
  const struct vptrsan_class *definition;        /* As the vtable's file knew the class, or null. */
  int32_t offset;                                /* Of the vptr, in the complete object. */
  int32_t destructor_slot;                       /* The first of two, or -1. */
  trace_id unloaded;
  bool is_disputed; /* It is a primary vtable, and files disagree on the layout of its class. */
  bool is_stale;    /* A library that it points into has gone, or is about to. */
};

struct vtables {
  vtable_id index[4 * MAX_VTABLES]; /* By the vptr's low bits, so that few pages are touched. */
  struct vtable_record records[MAX_VTABLES];
};
extern struct vtables vtables CORE_API(vtables);

ALWAYS_INLINE uintptr_t vtable_vptr(const struct vtable_record *vtable) {
  return vtable->key << 8 >> 8;
}
ALWAYS_INLINE size_t vtable_misalignment(const struct vtable_record *vtable) {
  return vtable->key >> 56;
}
ALWAYS_INLINE uintptr_t vtable_key(uintptr_t object, uintptr_t vptr) {
  return vptr | object % sizeof vptr << 56;
}
/* The load pairs with the store in `resolve`, which may bring a stale row back. */
ALWAYS_INLINE bool vtable_is_stale(const struct vtable_record *vtable) {
  return __atomic_load_n(&vtable->is_stale, __ATOMIC_ACQUIRE);
}
ALWAYS_INLINE const struct vptrsan_class *vtable_given(const struct vtable_record *vtable) {
  return __atomic_load_n(&vtable->given, __ATOMIC_RELAXED);
}
ALWAYS_INLINE bool vtable_is_current(const struct vtable_record *vtable, uintptr_t object,
                                     uintptr_t vptr) {
  return vtable->key == vtable_key(object, vptr) && !vtable_is_stale(vtable);
}
ALWAYS_INLINE size_t vtable_position(uintptr_t key) {
  return key / sizeof key % (2 * (size_t)MAX_VTABLES);
}
static inline const struct vptrsan_class *vtable_class(const struct vtable_record *vtable) {
  return vtable->definition && (vtable->definition->subobjects || !vtable->constructor_class)
             ? vtable->definition
             : vtable->constructor_class;
}

KEEPS_REGISTERS vtable_id vtables_add(uintptr_t key, const struct vptrsan_class *constructor_class);

/* `vptr` must be an address point. */
ALWAYS_INLINE vtable_id vtables_intern(uintptr_t object, uintptr_t vptr,
                                       const struct vptrsan_class *constructor_class) {
  const vtable_id id = __atomic_load_n(&vtables.index[vtable_position(vptr)],
                                       __ATOMIC_ACQUIRE); /* See vtables_add. */
  const struct vtable_record *vtable = &vtables.records[id];
  if (likely(object % sizeof vptr == 0) && likely(vtable->key == vptr) &&
      likely(!vtable_is_stale(vtable)) && likely(vtable_given(vtable) == constructor_class)) {
    __builtin_assume(id && id < MAX_VTABLES);
    return id;
  }
  return vtables_add(vtable_key(object, vptr), constructor_class);
}

/* Whether a loaded module has an offset to the top and a type_info, or null, before `vptr`. */
bool vtables_has_header(uintptr_t vptr);
/* Whether `vptr` could be an address point in a loaded module. It may be any value. */
bool vtables_is_valid_vptr(uintptr_t vptr) CORE_API(vtables_is_valid_vptr);
/* The name of the class whose address point this is, by its record or its RTTI; else empty. */
void vtables_name(struct text *out, uintptr_t vptr);
/* Returns whether a symbol is a mangled C++ name. */
bool vtables_is_mangled(const char *symbol);
/* Returns whether a symbol lies in the outermost namespace or class of a qualified class name. */
bool vtables_shares_scope(const char *symbol, struct slice class_name);

/* Completes the rows for a module's vtables, which a library that started earlier may have used. */
void vtables_meet_module(uintptr_t begin, uintptr_t end);
/* Makes stale the rows that point into a module, which is running its last destructor. */
void vtables_forget_module(uintptr_t begin, uintptr_t end);
/* After dlclose: makes stale the rows whose vtable has gone, and blames `trace`. */
void vtables_sweep(trace_id trace) CORE_API(vtables_sweep);
