/* objects/vtables.h: keeps a numbered vtable record for each vptr that objects are seen to hold.
 * Records are never removed. Readers take no lock, and writers take the lock of the instrumented
 * modules. Once the table is full, a warning is printed and further vptrs get the number 0. */
#pragma once
#include "objects/classes.h"

typedef uint32_t vtable_id; /* The number of a vtable record, or 0 for none. */
enum { VTABLE_ID_BITS = 16, MAX_VTABLES = 1 << VTABLE_ID_BITS };

struct vtable_record {
  uintptr_t key; /* The vptr. The top byte holds the object's offset in its granule. */
  /* The pointer that the constructor passed. Its library may be gone, so it is only ever
   * compared. */
  const struct vptrsan_class *given;
  const struct vptrsan_class *constructor_class; /* A lasting copy of `given`, or null. */
  /* The class as the vtable's file defined it, or null. */
  const struct vptrsan_class *definition;
  /* The offset of the vptr in the complete object. */
  int32_t offset;
  /* The index of the first of the two destructor slots, or -1. */
  int32_t destructor_slot;
  trace_id unloaded;
  /* The bytes that a destroyed object's mark covers, up to UINT16_MAX. It is 0 if that is unknown.
   */
  uint16_t marked_size;
  bool is_disputed; /* It is a primary vtable, and files disagree on the layout of its class. */
  bool is_stale;    /* A library that it points into has gone, or is about to. */
};

struct vtables {
  /* This hash table uses the vptr's low bits as they are, so that few of its pages are touched. */
  vtable_id index[4 * MAX_VTABLES];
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
/* The load pairs with the store in `resolve`, which may bring a stale record back into use. */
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

/* Returns the number of the vtable record for this vptr and constructor, if it is at one of the
 * first two places of its search. Otherwise returns 0. A class often has two records: one of its
 * constructor, and one of an adoption. */
ALWAYS_INLINE vtable_id vtables_find(uintptr_t vptr,
                                     const struct vptrsan_class *constructor_class) {
  const vtable_id *entry = &vtables.index[vtable_position(vptr)];
#pragma clang loop unroll(full)
  for (int tries = 0; tries < 2; tries++) {
    const vtable_id id =
        __atomic_load_n(&entry[tries], __ATOMIC_ACQUIRE); /* Pairs with add_vtable. */
    const struct vtable_record *vtable = &vtables.records[id];
    if (likely(vtable->key == vptr) && likely(!vtable_is_stale(vtable)) &&
        likely(vtable_given(vtable) == constructor_class))
      return id;
  }
  return 0;
}

/* Returns the number of the vtable record for this vptr and constructor, and adds the record if it
 * is new. `vptr` must be an address point. */
ALWAYS_INLINE vtable_id vtables_intern(uintptr_t object, uintptr_t vptr,
                                       const struct vptrsan_class *constructor_class) {
  const vtable_id id =
      likely(object % sizeof vptr == 0) ? vtables_find(vptr, constructor_class) : 0;
  __builtin_assume(id < MAX_VTABLES);
  return likely(id) ? id : vtables_add(vtable_key(object, vptr), constructor_class);
}

/* Returns the number of a vtable record for this vptr, whichever constructor it names, or 0. It may
 * miss one that exists. `vptr` may be any value. */
ALWAYS_INLINE vtable_id vtables_peek(uintptr_t object, uintptr_t vptr) {
  const vtable_id id = __atomic_load_n(&vtables.index[vtable_position(vptr)], __ATOMIC_ACQUIRE);
  return vtable_is_current(&vtables.records[id], object, vptr) ? id : 0;
}

/* Returns whether the two words before `vptr` lie in a loaded module and look like a vtable's
 * header: an offset-to-top, and then a type_info pointer or null. */
bool vtables_has_header(uintptr_t vptr);
/* Returns whether `vptr` could be an address point in a loaded module. It may be any value. */
bool vtables_is_valid_vptr(uintptr_t vptr) CORE_API(vtables_is_valid_vptr);
/* Appends the name of the class whose address point this is, taken from its class record or its
 * RTTI. It appends nothing if the name is unknown. */
void vtables_name(struct text *out, uintptr_t vptr);
/* Returns whether a symbol is a mangled C++ name. */
bool vtables_is_mangled(const char *symbol);
/* Returns whether a symbol lies in the outermost namespace or class of a qualified class name. */
bool vtables_shares_scope(const char *symbol, struct slice class_name);

/* Completes the records of a new module's vtables. A library that started earlier may have used
 * those vtables before the module's tables were known. */
void vtables_meet_module(uintptr_t begin, uintptr_t end);
/* Makes stale the records that point into a module, which is running its last destructor. */
void vtables_forget_module(uintptr_t begin, uintptr_t end);
/* Call this after dlclose. It makes stale the records whose vtable has gone, and notes `trace` as
 * the event that unloaded them. */
void vtables_sweep(trace_id trace) CORE_API(vtables_sweep);
