/* vptrsan/abi.h: with abi_events.h, all that instrumented code knows of the runtime. The pass and
 * the runtime both compile it, so it is valid as C17 and as C++17. Programs must not include it: it
 * may change in any release, together with VPTRSAN_ABI_VERSION. */
#pragma once

/* The runtime's assembly includes this header too, and sees only these macros. */
#define VPTRSAN_SHADOW_OFFSET 0x7fff8000
#define VPTRSAN_SHADOW_FLAG_BITS 0x60 /* The value of VPTRSAN_SHADOW_FLAGS. */
/* This flag in a shadow byte, the mark, says that the granule belongs to a destroyed object, or to
 * a live one that some code takes for another class. A store or an access to a member that meets
 * the mark takes the slow path. Other loads ignore it. */
#define VPTRSAN_SHADOW_MARKED 0x08
/* This flag says that the granule holds a pointer with a generation. An access that does not carry
 * generations takes the slow path, which removes the flag. In poison the bit means something else.
 */
#define VPTRSAN_SHADOW_GENERATION 0x10

#ifndef __ASSEMBLER__
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

/* Every module hands this number to the runtime, which refuses any other. */
#define VPTRSAN_ABI_VERSION 6

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Shadow memory: the byte at (address >> 3) + offset describes 8 bytes. ---- */

enum { VPTRSAN_SHADOW_SCALE = 3, VPTRSAN_GRANULE = 8 };

/* These are the values of a shadow byte. Besides them, 0 means that all 8 bytes may be used, and 1
 * to 7 mean that only so many leading bytes may. docs/internals.md has the legend. */
enum vptrsan_shadow {
  VPTRSAN_SHADOW_VPTR = 0x40,  /* This flag says that a live vptr starts in the granule. */
  VPTRSAN_SHADOW_DYING = 0x20, /* This flag joins it once the destructor has begun. */
  VPTRSAN_SHADOW_FLAGS = VPTRSAN_SHADOW_VPTR | VPTRSAN_SHADOW_DYING, /* Load checks ignore them. */
  VPTRSAN_SHADOW_POISON = 0x80,
  VPTRSAN_SHADOW_HEAP_REDZONE = 0x81,
  VPTRSAN_SHADOW_HEAP_FREED = 0x82,
  VPTRSAN_SHADOW_GLOBAL_REDZONE = 0x83,
  VPTRSAN_SHADOW_POOL_RELEASED = 0x84,
  VPTRSAN_SHADOW_USER_POISON = 0x85,
  VPTRSAN_SHADOW_CONTAINER = 0x86,      /* The program's own container has annotated it. */
  VPTRSAN_SHADOW_SPARE_CAPACITY = 0x87, /* It is in a standard container, but holds no element. */
  VPTRSAN_SHADOW_FRAME_HEADER = 0x91,
  VPTRSAN_SHADOW_FRAME_REDZONE = 0x92,
  VPTRSAN_SHADOW_FRAME_SCOPE = 0x93,
  VPTRSAN_SHADOW_FRAME_RETURNED = 0x94,
  VPTRSAN_SHADOW_UNCONSTRUCTED = 0x95, /* A global whose initializer has not begun. */
  VPTRSAN_SHADOW_ARRAY_COOKIE = 0x96,
  VPTRSAN_SHADOW_THREAD_LOCAL_REDZONE = 0x97,
};

/* ---- The inline check. An object at `a` that holds `vptr` passes if both tests hold:
 *   (&__vptrsan_checks.flags)[(a / 8 & mask) + offset] & VPTRSAN_SHADOW_VPTR
 *   type_cache[column][vptr / 8 % VPTRSAN_TYPE_CACHE_ROWS] == vptr + key
 * The first test reads the object's shadow byte. For a use that destroys the object, that byte must
 * have no other bit. Code in full mode reads the shadow directly. Beside another sanitizer there is
 * no shadow, so `mask` and `offset` stay 0 and the test reads `flags` itself.
 * The second test asks the type-check cache, which the slow path fills. The site's `column` and
 * `key` stand for the class that it expects. ---- */

enum { VPTRSAN_TYPE_CACHE_ROWS = 1 << 19, VPTRSAN_TYPE_CACHE_COLUMNS = 16 };

struct vptrsan_checks {
  uint8_t flags;
  uint64_t mask, offset;
  uint64_t type_cache[VPTRSAN_TYPE_CACHE_COLUMNS][VPTRSAN_TYPE_CACHE_ROWS];
};
extern struct vptrsan_checks __vptrsan_checks;

/* ---- Class records. A record holds no pointer, so tools can read it from any ELF file. ---- */

/* An identity says which class this is, and how one source file defines it. */
struct vptrsan_identity {
  uint64_t id; /* A hash of the mangled name. */
  uint32_t
      shape; /* A hash of the size, bases, virtual functions, and members' offsets and sizes. */
  uint32_t names; /* A hash of the members' names that ignores their order. */
  uint32_t order; /* A hash of the members' names in their order. */
  int32_t offset; /* The offset of this subobject in a complete object. */
};

/* Returns whether two definitions of a class have the same layout. They do if a member was only
 * renamed, but not if two members have traded places. */
static inline int vptrsan_layouts_agree(const struct vptrsan_identity *a,
                                        const struct vptrsan_identity *b) {
  return a->shape == b->shape && (a->order == b->order || a->names != b->names);
}

enum vptrsan_member_kind {
  VPTRSAN_MEMBER_BASE,
  VPTRSAN_MEMBER_VPTR,
  VPTRSAN_MEMBER_FIELD,
  VPTRSAN_MEMBER_SLOT,   /* A virtual function. Its offset is its index in the vtable. */
  VPTRSAN_MEMBER_NESTED, /* A class that occurs somewhere in the field with this offset and size. */
};

enum vptrsan_member_flag {
  VPTRSAN_MEMBER_IS_ARRAY = 1,
  /* The field holds an array of bytes, in which other objects may live on after their holder. */
  VPTRSAN_MEMBER_IS_STORAGE = 2,
  VPTRSAN_MEMBER_IS_AGGREGATE = 4, /* The base has VPTRSAN_CLASS_IS_AGGREGATE. */
};

/* A member record describes one part of a class. The parts of its bases are listed too, and all are
 * in the order of their offsets. */
struct vptrsan_member {
  uint32_t offset, size;
  uint32_t name; /* A string: Class::field, a base's name, or a virtual function's signature. */
  uint32_t type; /* A string: a field's type. */
  uint32_t hash; /* The vptrsan_hash of the unqualified name. */
  uint16_t kind, flags;
};

enum vptrsan_class_flag {
  VPTRSAN_CLASS_IS_INTERNAL = 1,   /* Other source files may use its name for another class. */
  VPTRSAN_CLASS_HOLDS_STORAGE = 2, /* One of its fields has VPTRSAN_MEMBER_IS_STORAGE. */
  /* Stores alone can make an object of it: it has no constructor and no default member initializer,
   * or it is a standard class with public fields. */
  VPTRSAN_CLASS_IS_AGGREGATE = 4,
  VPTRSAN_CLASS_IS_STANDARD = 8, /* It belongs to the standard library. */
  /* The class, or one of its template arguments, is known to one source file alone. */
  VPTRSAN_CLASS_IS_PRIVATE = 16,
  VPTRSAN_CLASS_IS_SYSTEM = 32, /* It and all its template arguments come from system headers. */
  /* The class's destructor may give the storage away, so __vptrsan_destruction_begins is called
   * before it. */
  VPTRSAN_CLASS_MAY_RELEASE_ITSELF = 64,
  /* It is a standard class whose destructor may run the program's code, and so unmap the storage.
   */
  VPTRSAN_CLASS_MAY_UNMAP_ITSELF = 128,
};

/* A record is this header, then `subobjects` identities, then `members` members, and then strings.
 * The first identity is the class's own, and the others are those of its bases that have a vptr.
 * A string is given by its offset from the start of the record, and 0 is the empty string.
 * Without the clang plugin, a record has only a name. */
struct vptrsan_class {
  uint32_t version;     /* VPTRSAN_CLASS_VERSION */
  uint32_t record_size; /* The bytes of the whole record. It is a multiple of 8. */
  uint32_t data_size;   /* The class's size without its tail padding, or 0 if it is unknown. */
  uint16_t subobjects;
  uint8_t depth; /* The length of the class's chain of primary bases. */
  uint8_t flags;
  uint32_t size; /* The class's size, or 0 if its layout is not recorded. */
  uint32_t members;
  uint32_t name;       /* A string. */
  uint32_t source;     /* A string: the source file that was being compiled. */
  uint32_t definition; /* A string: where the class is defined, as FILE:LINE. */
  uint32_t hash;       /* The vptrsan_hash of the class's unqualified name. */
};
/* The records have a version of their own, because `vptrsan layouts` also reads older ones. */
#define VPTRSAN_CLASS_VERSION 2
#define VPTRSAN_CLASS_SECTION "vptrsan_classes"
/* This section has the records of classes without a vptr. */
#define VPTRSAN_STRUCT_SECTION "vptrsan_structs"

static inline const struct vptrsan_identity *
vptrsan_class_subobjects(const struct vptrsan_class *c) {
  return (const struct vptrsan_identity *)(c + 1);
}
static inline const struct vptrsan_member *vptrsan_class_members(const struct vptrsan_class *c) {
  return (const struct vptrsan_member *)(vptrsan_class_subobjects(c) + c->subobjects);
}
static inline const char *vptrsan_class_string(const struct vptrsan_class *c, uint32_t string) {
  return string ? (const char *)c + string : "";
}

/* Returns the 32-bit FNV-1a hash of a name. Trailing digits are left out, because LLVM appends a
 * number to a repeated name. */
static inline uint32_t vptrsan_hash(const char *name, size_t size) {
  while (size && name[size - 1] >= '0' && name[size - 1] <= '9')
    size--;
  uint32_t hash = 2166136261U;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ (uint8_t)name[i]) * 16777619U;
  return hash;
}

/* ---- Tables that the linker gathers. A vptrsan_offset is the distance from the field to its
 * target, so that no table needs relocation; 0 means none. ---- */

typedef int64_t vptrsan_offset;

/* An entry describes one vtable of a vtable group. It is in the vtable's COMDAT group, so it
 * describes the copy that the linker kept. */
struct vptrsan_vtable {
  vptrsan_offset begin;
  vptrsan_offset definition; /* The struct vptrsan_class of the vtable's class. */
  uint32_t size;
  int32_t destructor; /* The offset from `begin` of the first destructor slot, or -1. */
};
#define VPTRSAN_VTABLE_SECTION "vptrsan_vtables"

/* Each entry of this section is the vptrsan_offset of a vptr in static data. No constructor runs
 * for such an object, so the runtime would not hear of it otherwise. */
#define VPTRSAN_STATIC_OBJECT_SECTION "vptrsan_static_objects"

enum vptrsan_global_flag {
  /* The variable has a dynamic initializer, which calls __vptrsan_begin_initializer first. */
  VPTRSAN_GLOBAL_IS_DYNAMIC = 1,
  VPTRSAN_GLOBAL_NEEDS_INITIALIZER = 2, /* No correct program uses it before that call. */
  VPTRSAN_GLOBAL_IS_BUILT_ONCE = 4,     /* It does harm to construct or destroy it twice. */
  /* `address` is that of a function, which returns the calling thread's copy of the variable. */
  VPTRSAN_GLOBAL_IS_THREAD_LOCAL = 8,
};

/* An entry of size 0 is only a redzone, which lies before the first variable of a source file. */
struct vptrsan_global {
  vptrsan_offset address;     /* This file's own copy of the variable. */
  vptrsan_offset description; /* A string: the variable's name and where it is defined. */
  /* If another module may preempt the variable, this is a pointer to the copy that is in use. */
  vptrsan_offset binding;
  /* For an inline variable or a template's, this is a pointer to its guard variable. Any file may
   * be the one that initializes such a variable, even an uninstrumented one. */
  vptrsan_offset guard;
  uint64_t size;
  uint32_t redzone, flags;
};
#define VPTRSAN_GLOBAL_SECTION "vptrsan_globals"

enum vptrsan_function_flag {
  /* The function hands out no address in its frame except those of guarded locals. It writes the
   * shadow of all that it hands out, so the runtime can trust that shadow. */
  VPTRSAN_FUNCTION_GUARDS_LOCALS = 1,
  /* The function never makes a standard container grow without telling the runtime first. */
  VPTRSAN_FUNCTION_ANNOUNCES_GROWTH = 2,
  /* It is a constructor or a destructor, or it only runs those on an object that it is given. */
  VPTRSAN_FUNCTION_ONLY_BUILDS = 4,
};

struct vptrsan_function {
  int32_t begin; /* The distance from this field to the function. */
  uint32_t size, flags;
};
#define VPTRSAN_FUNCTION_SECTION "vptrsan_functions"

/* These say what a source file has to do with a function, and how the function takes a struct. */
enum vptrsan_taker_flag {
  VPTRSAN_TAKER_IS_DEFINED = 1,
  VPTRSAN_TAKER_IS_INLINE = 2, /* The file defines it, but the linker may keep another's copy. */
  VPTRSAN_TAKER_IS_HIDDEN = 4,
  VPTRSAN_TAKER_COPIES = 8,  /* It takes or returns the struct by value. */
  VPTRSAN_TAKER_BUILDS = 16, /* It is the struct's constructor or destructor. */
  VPTRSAN_TAKER_FLAGS = 31,
};
typedef uint64_t vptrsan_taker; /* The flags, plus the result of vptrsan_taker_hash. */

/* An entry lists the functions by which one source file shares a struct without a vptr: those that
 * it defines or calls, and that take or return the struct. They follow in ascending order. */
struct vptrsan_shared_struct {
  uint64_t name;                    /* The vptrsan_taker_hash of the struct's qualified name. */
  struct vptrsan_identity identity; /* A tool finds the record by this, without relocations. */
  int32_t record;                   /* The distance from this field to the struct vptrsan_class. */
  uint32_t takers;
};
#define VPTRSAN_SHARED_STRUCT_SECTION "vptrsan_shared_structs"

static inline const vptrsan_taker *vptrsan_takers(const struct vptrsan_shared_struct *entry) {
  return (const vptrsan_taker *)(entry + 1);
}

/* Returns the 64-bit FNV-1a hash of a symbol, with room for the flags. */
static inline vptrsan_taker vptrsan_taker_hash(const char *name, size_t size) {
  uint64_t hash = 14695981039346656037U;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ (uint8_t)name[i]) * 1099511628211U;
  return hash * (VPTRSAN_TAKER_FLAGS + 1);
}

/* Each entry says what a source file in full mode has to do with one function, so that the runtime
 * can tell whether the program holds uninstrumented code. */
enum vptrsan_symbol_kind {
  VPTRSAN_SYMBOL_DEFINED,
  VPTRSAN_SYMBOL_CALLED,        /* The file calls it, and the program's own headers declare it. */
  VPTRSAN_SYMBOL_CALLED_SYSTEM, /* The file calls it, and it is C++ from a system header. */
  VPTRSAN_SYMBOL_KINDS = 4,
};
typedef uint32_t vptrsan_symbol; /* The kind, plus the result of vptrsan_symbol_hash. */
#define VPTRSAN_SYMBOL_SECTION "vptrsan_symbols"

static inline vptrsan_symbol vptrsan_symbol_hash(const char *name, size_t size) {
  uint32_t hash = 5381;
  for (size_t i = 0; i < size; i++)
    hash = hash * 33 + (uint8_t)name[i];
  return hash * VPTRSAN_SYMBOL_KINDS;
}

struct vptrsan_span {
  const void *begin, *end;
};

/* The runtime keeps its index of a table here. Until there is one, `count` counts the searches. */
struct vptrsan_index {
  void *sorted;
  size_t count;
};

/* Each executable or shared library has one of these, which locates its tables. `abi_version` stays
 * first in every version, so that the runtime can refuse a stale module. */
struct vptrsan_module {
  uint64_t abi_version;
  struct vptrsan_span classes, vtables, static_objects, globals, functions, symbols, shared_structs;
  /* Returns `function(NULL, name)`. Given dlsym, it finds a name as this module's calls would. */
  void *(*call_from_module)(void *(*function)(void *, const char *), const char *name);
  struct vptrsan_module *next; /* The runtime links the modules through this field. */
  struct vptrsan_index vtable_index, function_index;
};
void __vptrsan_add_module(struct vptrsan_module *module);
void __vptrsan_remove_module(struct vptrsan_module *module);
/* A module calls the first two once if any of its files is in full mode, and the third once if any
 * was compiled without optimisation. */
void __vptrsan_add_full_mode(struct vptrsan_module *module);
void __vptrsan_remove_full_mode(struct vptrsan_module *module);
void __vptrsan_add_unoptimized(struct vptrsan_module *module);

/* These are called around the dynamic initializer of a global. `file` is an address that is the
 * same for all the variables of one source file. */
void __vptrsan_begin_initializer(void *variable, size_t size, const void *file);
void __vptrsan_end_initializer(void);

/* Returns the runtime's function called `name`, or null. A weak stub of the sanitizer interface
 * asks this before it runs its own body. `*known` starts as 0 and remembers the answer. */
void *__vptrsan_find_interface(const char *name, uintptr_t *known);

/* The pass gives this second name to a program's __sanitizer_report_error_summary. The runtime that
 * libFuzzer brings has a default under the first name, which would ignore log_path. */
void __vptrsan_report_error_summary(const char *summary);

/* With -fvptrsan-check=pointer-pairs, this is called before two pointers are ordered or subtracted.
 */
void __vptrsan_check_pointer_pair(const void *a, const void *b);

/* ---- Objects ---- */

enum vptrsan_use {
  VPTRSAN_USE_CALL,
  VPTRSAN_USE_MEMBER_POINTER,
  VPTRSAN_USE_MEMBER, /* A call of a function that is not virtual. */
  VPTRSAN_USE_DESTRUCTOR,
  VPTRSAN_USE_DELETE,
  /* A delete with no virtual destructor, which needs the object to be exactly of the expected
   * class. */
  VPTRSAN_USE_DELETE_EXACT,
  VPTRSAN_USE_DYNAMIC_CAST,
  VPTRSAN_USE_TYPEID,
  VPTRSAN_USE_VIRTUAL_BASE,
  VPTRSAN_USE_DOWNCAST,
};

static inline int vptrsan_use_destroys(unsigned use) {
  return use >= VPTRSAN_USE_DESTRUCTOR && use <= VPTRSAN_USE_DELETE_EXACT;
}

/* A site describes one checked use of an object. The called function's name follows the structure,
 * and may be empty. */
struct vptrsan_site {
  /* The distance from this field to the expected struct vptrsan_class, or 0 if any class will
   * do. */
  int32_t expected;
  int32_t key;
  /* The index of the vtable slot, or -1. For a downcast, it is the base's offset in `expected`. */
  int32_t slot;
  uint16_t use, column;
};

/* The next four functions follow an object's life. The first three are called just after a
 * constructor or destructor has stored `vptr`.
 * `constructor_class` is the class of that constructor or destructor, or null if the vtable is not
 * that class's own. `callers` is 0, or what one of the four returned earlier in the same call of
 * the same function; it saves a walk of the stack. */
uint64_t __vptrsan_construct(void *object, const void *vptr,
                             const struct vptrsan_class *constructor_class, uint64_t callers);
/* This form is used where a base's constructor has probably recorded the object already. */
uint64_t __vptrsan_construct_more(void *object, const void *vptr,
                                  const struct vptrsan_class *constructor_class, uint64_t callers);
/* If `vptr` is null, the destructor has stored none, and the object keeps its class. */
uint64_t __vptrsan_destroy_begin(void *object, const void *vptr,
                                 const struct vptrsan_class *constructor_class, uint64_t callers);
uint64_t __vptrsan_destroy_end(void *object, size_t size, uint64_t callers);
/* This is called before a class's own operator delete, to end an object whose destructor is
 * trivial. */
void __vptrsan_release(void *object);

/* This is called before a memcpy or memmove whose destination has the type of a polymorphic
 * class. */
void __vptrsan_copy_over_object(void *to, const void *from, size_t size);

/* With -fvptrsan-bypass-pools, these are called before a class's own operator new and operator
 * delete. The first returns null, and the second 0, if the class's operator is to do the work. */
void *__vptrsan_bypass_new(size_t size, size_t alignment);
int __vptrsan_bypass_delete(void *block);

/* ---- Members. In full mode, an access to a member carries the path by which the source named it.
 * The runtime looks at that only if the access meets VPTRSAN_SHADOW_MARKED. ---- */

/* A step is one member in a path such as `monster->position.x`. The sizes stop at UINT16_MAX. */
struct vptrsan_step {
  uint32_t class_hash; /* The vptrsan_hash of the name of the class that declares the member. */
  uint16_t class_size;
  /* The low bits of the vptrsan_hash of the field's name, or 0. For a destructor they are those of
   * the class's id, which tells the instances of a template apart. */
  uint16_t field_hash;
  uint16_t offset, size; /* The field's place in its class. The size is 0 for a member function. */
};

enum vptrsan_path_flag {
  VPTRSAN_PATH_WRITES = 1,
  VPTRSAN_PATH_LINKS = 2,      /* The write puts the object on a list, as a pool's free list. */
  VPTRSAN_PATH_CONSTRUCTS = 4, /* The path starts at `this` in a constructor. */
  VPTRSAN_PATH_DESTROYS = 8,   /* The same in a destructor, or the call is a destructor's. */
  VPTRSAN_PATH_CALLS = 16,
  VPTRSAN_PATH_CALLS_STANDARD = 32, /* The function is of a standard class that has a destructor. */
  VPTRSAN_PATH_CALLS_UNSEEN = 64,   /* Another file defines the function. */
};

/* A path is this header and then its steps, outermost first. For a call, the function's name
 * follows the steps. */
struct vptrsan_path {
  uint16_t flags, steps;
};

static inline const struct vptrsan_step *vptrsan_path_steps(const struct vptrsan_path *path) {
  return (const struct vptrsan_step *)(path + 1);
}

/* These flags say how an object came to be destroyed. */
enum vptrsan_destruction {
  VPTRSAN_DESTRUCTION_RELEASES = 1,  /* The destroying function hands the storage on. */
  VPTRSAN_DESTRUCTION_DELETES = 2,   /* The class's operator delete is about to get the storage. */
  VPTRSAN_DESTRUCTION_IS_OPEN = 4,   /* The destroying function may still touch the object. */
  VPTRSAN_DESTRUCTION_OF_MEMBER = 8, /* The destructor of the enclosing object has destroyed it. */
};

/* The first two are called before a construction, and remove the marks from its storage. The first
 * also records the construction. The second follows LLVM's preserve_most convention, and is also
 * called at the end of a destructor that has marked its members. The third is called before a
 * destructor that may give its storage away. */
uint64_t __vptrsan_place(void *object, size_t size, uint64_t callers);
void __vptrsan_unmark(void *object, size_t size);
/* Precedes an explicit call of the destructor of a class with VPTRSAN_CLASS_MAY_RELEASE_ITSELF. */
void __vptrsan_destruction_begins(void *object, size_t size);
/* Marks an object whose destructor has returned. `c` is null for a polymorphic object, whose class
 * the registry knows. `how` is a set of enum vptrsan_destruction. */
uint64_t __vptrsan_mark_destroyed(void *object, const struct vptrsan_class *c, unsigned how,
                                  uint64_t callers);
/* Adds VPTRSAN_DESTRUCTION_RELEASES to a mark if `how` has it, and sets or clears
 * VPTRSAN_DESTRUCTION_IS_OPEN. `object` may be null. */
void __vptrsan_amend_mark(void *object, unsigned how);
/* These are the slow paths of a member call and of a downcast. They follow the preserve_most
 * convention. */
void __vptrsan_check_call(const void *object, const struct vptrsan_path *path, size_t size);
void __vptrsan_note_downcast(const void *object, const struct vptrsan_site *site);

/* ---- Generations, for -fvptrsan-check=recycled. A generation stands for one of the objects that a
 * pool builds at one address, and travels beside each pointer to that object. ---- */

/* 0 means none. Otherwise the high bits are the address of a 16-bit counter, and the low bits are
 * the value that the counter has until another object takes the slot. */
typedef uint64_t vptrsan_generation;
enum { VPTRSAN_GENERATION_BITS = 16, VPTRSAN_PASSED_GENERATIONS = 6 };
enum { VPTRSAN_RETURNED_GENERATIONS = 2 };

/* Generations cross calls through this structure. Code that does not carry them ignores it, so each
 * half says whom it is meant for. */
struct vptrsan_transfer {
  const void *callee;
  vptrsan_generation arguments[VPTRSAN_PASSED_GENERATIONS];
  const void *caller; /* The frame pointer of the function that gets the results. */
  vptrsan_generation results[VPTRSAN_RETURNED_GENERATIONS];
};
extern __thread struct vptrsan_transfer __vptrsan_transfer;

/* The first is called before a constructor, and the second before a destructor. */
vptrsan_generation __vptrsan_begin_generation(const void *object, const struct vptrsan_class *c);
void __vptrsan_end_generation(const void *object, const struct vptrsan_path *path,
                              vptrsan_generation generation);
/* These read and write the generation of the pointer at `location`. They follow LLVM's preserve_all
 * convention. */
vptrsan_generation __vptrsan_load_generation(const void *location);
void __vptrsan_store_generation(const void *location, vptrsan_generation generation);
/* The rest follow the preserve_most convention. If `from` is null, the first only removes the
 * generations from the range. */
void __vptrsan_copy_generations(const void *to, const void *from, size_t size);
/* These are called for the use of a pointer whose generation is over. */
void __vptrsan_check_generation(vptrsan_generation generation, const void *address,
                                const struct vptrsan_path *path, size_t size);
void __vptrsan_check_object_generation(vptrsan_generation generation, const void *object,
                                       const struct vptrsan_site *site);
/* The program has found two pointers equal, or has read a serial number through the first. */
void __vptrsan_excuse_generation(vptrsan_generation one, vptrsan_generation other);

/* ---- Arrays whose size the source shows. ---- */

enum vptrsan_array_kind {
  VPTRSAN_ARRAY_MEMBER,
  VPTRSAN_ARRAY_GLOBAL,
  VPTRSAN_ARRAY_LOCAL,
  VPTRSAN_ARRAY_STRING, /* A standard string. The site's `offset` is its vptrsan_container_type. */
};

/* A site describes one use of an array. Two strings follow it: the array's name, and that of the
 * string function which is given the array. */
struct vptrsan_array_site {
  int32_t owner; /* For a member, the distance from this field to its struct vptrsan_class. */
  uint16_t kind, is_write;
  uint64_t offset, size; /* The array's place in its owner, in bytes. */
  uint32_t element_size;
  uint32_t access_size; /* It is 0 if only a reference to the element is handed on. */
};

/* This is called before the use of an element that lies outside the array. The access starts
 * `offset` bytes from the array's start. It follows LLVM's preserve_all convention. */
void __vptrsan_leave_array(const void *array, const struct vptrsan_array_site *site,
                           int64_t offset);
/* Checks that `string` ends within the array. It is called before a function reads the string, and
 * after one has written it. `string` is null if there is nothing to check. */
void __vptrsan_check_string(const void *array, const struct vptrsan_array_site *site,
                            const void *string);
/* This is called before a function that fills exactly `count` elements, as strncpy does. */
void __vptrsan_check_padding(const void *array, const struct vptrsan_array_site *site,
                             const void *string, size_t count);
/* The first is called once a new[] has stored the array cookie, and the second in place of the
 * check of a delete[] that reads it. */
void __vptrsan_guard_cookie(const void *cookie);
void __vptrsan_check_cookie(const void *cookie);

/* ---- Standard containers. The runtime poisons their spare capacity. ---- */

enum vptrsan_container_layout {
  VPTRSAN_CONTAINER_VECTOR,
  VPTRSAN_CONTAINER_GNU_STRING,
  VPTRSAN_CONTAINER_LLVM_STRING,
  VPTRSAN_CONTAINER_LLVM_DEQUE,
  VPTRSAN_CONTAINER_LAYOUTS,
};
/* The layout, plus VPTRSAN_CONTAINER_LAYOUTS times the size of an element. */
typedef uint64_t vptrsan_container_type;

/* These two surround a call that may add elements. A call that only removes some, or that moves the
 * storage to another container, needs only the second. */
void __vptrsan_open_container(const void *container, vptrsan_container_type type);
void __vptrsan_close_container(const void *container, vptrsan_container_type type);
/* This is a faster form of the first, for a call that appends one element. The second is given its
 * result as the type, and does nothing if that is VPTRSAN_CONTAINER_IS_SETTLED. */
#define VPTRSAN_CONTAINER_IS_SETTLED UINT64_MAX
vptrsan_container_type __vptrsan_extend_container(const void *container,
                                                  vptrsan_container_type type);
/* This precedes a call that lowers a vector's size and then destroys the last element. If
 * uninstrumented code has added that element, it is still poisoned. */
void __vptrsan_open_last_element(const void *vector, vptrsan_container_type type);
/* If a vector no longer has `old_block`, this closes each container in it. */
void __vptrsan_close_elements(const void *vector, vptrsan_container_type element_type,
                              uintptr_t old_block);

/* ---- Slow paths. These keep the registers that LLVM's preserve_all convention asks for. The
 * runtime also has one function for each common size, from __vptrsan_load1 to __vptrsan_store16.
 * ---- */

void __vptrsan_check_object(const void *object, const struct vptrsan_site *site);
void __vptrsan_load(const void *address, size_t size);
void __vptrsan_store(void *address, size_t size);
void __vptrsan_load_member(const void *address, const struct vptrsan_path *path, size_t size);
void __vptrsan_store_member(void *address, const struct vptrsan_path *path, size_t size);
/* These two leave the generations in the range alone. */
void __vptrsan_load_carried(const void *address, size_t size);
void __vptrsan_load_carried_member(const void *address, const struct vptrsan_path *path,
                                   size_t size);
void __vptrsan_copy(void *to, const void *from, size_t size);

/* These check their ranges, and then do the work of the memory intrinsic that they replace. */
void *__vptrsan_memcpy(void *to, const void *from, size_t size);
void *__vptrsan_memmove(void *to, const void *from, size_t size);
void *__vptrsan_memset(void *to, int byte, size_t size);

/* ---- Frames: a function's guarded locals share one block, which starts with a header. ---- */

enum {
  VPTRSAN_FRAME_HEADER_SIZE = 32,
  VPTRSAN_FRAME_UNIT = 64,         /* A block's size is a multiple of this. */
  VPTRSAN_FRAME_OWNER_OFFSET = 24, /* The function clears this word of the header as it returns. */
  /* Each block size up to this has a faster function, __vptrsan_enter_escaping_frameSIZE. */
  VPTRSAN_MAX_SIZED_FRAME = 256,
  VPTRSAN_FRAME_GROUPS = 256,
  VPTRSAN_FRAME_HISTORY_LENGTH = 128,
};

struct vptrsan_variable {
  uint32_t offset, size;
  uint32_t line; /* The line of the declaration, or 0. */
};

/* A frame's description is this header, then its variables, and then two strings for each variable:
 * its name and its file. The file is empty if it is the same as the previous variable's. */
struct vptrsan_frame {
  uint32_t size, variables;
};

/* A block's header starts with this. Its last word holds the distance to the function's frame
 * pointer in the low half, and a seal in the high half. The seal is the history's `group`, plus
 * VPTRSAN_FRAME_GROUPS times the sum of `*abandonments` and the function's return address. */
struct vptrsan_frame_entry {
  uintptr_t block;
  const struct vptrsan_frame *frame;
  uintptr_t pc; /* An address in the function. */
};

/* A thread's history holds the latest blocks that may be pointed to after their return. The next
 * call overwrites the header of a returned block, so a report finds the name of a dead variable
 * here. */
struct vptrsan_frame_history {
  size_t count;
  const uint32_t *abandonments;
  uint32_t group;
  struct vptrsan_frame_entry entries[VPTRSAN_FRAME_HISTORY_LENGTH];
};
/* While this is not null, optimised code writes the header and the history itself. Otherwise it
 * calls one of the next three functions. */
extern __thread struct vptrsan_frame_history *__vptrsan_frame_history
    __attribute__((tls_model("initial-exec")));

/* Each of these returns the block to use, and leaves that address in the first word of `block`. The
 * caller then writes the shadow. The last two are for blocks that may be pointed to after the
 * return; with detect_stack_use_after_return=1, they move the block to the fake stack. All follow
 * LLVM's preserve_most convention. */
void *__vptrsan_enter_frame(const struct vptrsan_frame *frame, void *block);
void *__vptrsan_enter_escaping_frame(const struct vptrsan_frame *frame, void *block);
void *__vptrsan_enter_aligned_escaping_frame(const struct vptrsan_frame *frame, void *block,
                                             size_t alignment);
/* This is called when an exception or a longjmp is about to leave frames without a return, or has
 * just done so. */
void __vptrsan_abandon_frames(void);
void __vptrsan_fill_shadow(void *shadow, int byte, size_t count);
/* Guards a dynamic alloca. The caller has left room for a header before `variable`, and after it
 * for a redzone that ends at the second multiple of 32 past its end. */
void __vptrsan_enter_alloca(const struct vptrsan_frame *frame, void *variable, size_t size);
void __vptrsan_leave_allocas(void *low, void *high, int shadow_code);

static_assert(sizeof(struct vptrsan_identity) == 24 && sizeof(struct vptrsan_class) == 40 &&
                  sizeof(struct vptrsan_member) == 24 && sizeof(struct vptrsan_site) == 16 &&
                  sizeof(struct vptrsan_module) == 168,
              "update the pass and VPTRSAN_ABI_VERSION");
static_assert(VPTRSAN_SHADOW_FLAGS == VPTRSAN_SHADOW_FLAG_BITS, "update the macro");

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif /* __ASSEMBLER__ */
