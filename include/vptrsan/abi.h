/* vptrsan/abi.h: all that instrumented code knows of the runtime. Valid as C17 and as C++17.
 * Internal: it may change in any release, together with VPTRSAN_ABI_VERSION. */
#pragma once

/* The runtime's assembly includes this header too, and sees only these macros. */
#define VPTRSAN_SHADOW_OFFSET 0x7fff8000
#define VPTRSAN_SHADOW_FLAG_BITS 0x60 /* The value of VPTRSAN_SHADOW_FLAGS. */

#ifndef __ASSEMBLER__
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

/* Every module hands this number to the runtime, which refuses any other. */
#define VPTRSAN_ABI_VERSION 2

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Shadow memory: the byte at (address >> 3) + offset describes 8 bytes. ---- */

enum { VPTRSAN_SHADOW_SCALE = 3, VPTRSAN_GRANULE = 8 };

/* 0 means that all 8 bytes may be used, 1 to 7 that only so many leading bytes may. */
enum vptrsan_shadow {
  VPTRSAN_SHADOW_VPTR = 0x40,  /* A flag: a live vptr starts here. */
  VPTRSAN_SHADOW_DYING = 0x20, /* With it: the object's destructor has begun. */
  VPTRSAN_SHADOW_FLAGS = VPTRSAN_SHADOW_VPTR | VPTRSAN_SHADOW_DYING, /* Load checks ignore them. */
  VPTRSAN_SHADOW_POISON = 0x80,
  VPTRSAN_SHADOW_HEAP_REDZONE = 0x81,
  VPTRSAN_SHADOW_HEAP_FREED = 0x82,
  VPTRSAN_SHADOW_GLOBAL_REDZONE = 0x83,
  VPTRSAN_SHADOW_POOL_RELEASED = 0x84,
  VPTRSAN_SHADOW_USER_POISON = 0x85,
  VPTRSAN_SHADOW_FRAME_HEADER = 0x91,
  VPTRSAN_SHADOW_FRAME_REDZONE = 0x92,
  VPTRSAN_SHADOW_FRAME_SCOPE = 0x93,
  VPTRSAN_SHADOW_FRAME_RETURNED = 0x94,
};

/* ---- The inline check of an object at `a`, holding `vptr`, is:
 *
 *   flags = (&__vptrsan_checks.flags)[(a / 8 & __vptrsan_checks.mask) + __vptrsan_checks.offset];
 *   flags & VPTRSAN_SHADOW_VPTR && __vptrsan_checks.fits[column][vptr / 8 % ROWS] == vptr + key
 *
 * A use that destroys the object needs that flag and no other. `column` and `key` stand for the
 * class that the site expects; the slow path fills `fits`. Full mode reads the shadow directly.
 * Beside another sanitizer there is none, and `mask` and `offset` stay 0. ---- */

enum { VPTRSAN_TYPE_CACHE_ROWS = 1 << 19, VPTRSAN_TYPE_CACHE_COLUMNS = 16 };

struct vptrsan_checks {
  uint8_t flags;
  uint64_t mask, offset;
  uint64_t type_cache[VPTRSAN_TYPE_CACHE_COLUMNS][VPTRSAN_TYPE_CACHE_ROWS];
};
extern struct vptrsan_checks __vptrsan_checks;

/* ---- Classes. A record holds no pointer, so tools can read it from any ELF file. ---- */

/* Which class this is, and how one file defines it. All are hashes. */
struct vptrsan_identity {
  uint64_t id;    /* The mangled name. */
  uint32_t shape; /* Size, bases, virtual functions, and the members' offsets and sizes. */
  uint32_t names; /* The members' names, as a set. */
  uint32_t order; /* The members' names, in order. */
  int32_t offset; /* Of this subobject in a complete object. */
};

/* A renamed member harms nobody; members that trade places do. */
static inline int vptrsan_layouts_agree(const struct vptrsan_identity *a,
                                        const struct vptrsan_identity *b) {
  return a->shape == b->shape && (a->order == b->order || a->names != b->names);
}

/* Followed by `subobjects` identities (the class itself, then each base that has a vptr) and by
 * lines of text that end in a zero byte. The text's fields are separated by tabs:
 *
 *   class    NAME
 *   file     the source file that was being compiled
 *   defined  FILE:LINE
 *   size     BYTES
 *   base     OFFSET  SIZE  NAME
 *   vptr     OFFSET  SIZE  CLASS
 *   member   OFFSET  SIZE  CLASS::NAME  TYPE
 *   slot     INDEX   SIGNATURE
 *
 * Without the clang plugin there are no subobjects, and only the first line. */
#define VPTRSAN_CLASS_VERSION                                                                      \
  1 /* Tools read the records of older binaries, so this stands alone. */
struct vptrsan_class {
  uint32_t abi_version; /* VPTRSAN_CLASS_VERSION */
  uint32_t record_size; /* With all that follows; a multiple of 8. */
  uint32_t data_size;   /* sizeof, less tail padding; 0 if unknown. */
  uint16_t subobjects;
  uint8_t depth;    /* The length of the chain of primary bases. */
  uint8_t internal; /* Has no linkage: other files may use the name for another class. */
};
#define VPTRSAN_CLASS_SECTION "vptrsan_classes"

static inline const struct vptrsan_identity *
vptrsan_class_subobjects(const struct vptrsan_class *c) {
  return (const struct vptrsan_identity *)(c + 1);
}
static inline const char *vptrsan_class_text(const struct vptrsan_class *c) {
  return (const char *)(vptrsan_class_subobjects(c) + c->subobjects);
}

/* ---- Tables that the linker gathers. A vptrsan_offset is the distance from the field to its
 * target, so that no table needs relocation; 0 means none. ---- */

typedef int64_t vptrsan_offset;

/* One table of a vtable group. It shares the vtable's COMDAT group, so it describes the copy that
 * the linker kept. */
struct vptrsan_vtable {
  vptrsan_offset begin;
  vptrsan_offset definition; /* struct vptrsan_class */
  uint32_t size;
  int32_t destructor; /* Bytes from `begin` to the first of its two slots, or -1. */
};
#define VPTRSAN_VTABLE_SECTION "vptrsan_vtables"

/* Entries are the vptrsan_offset of a vptr that static data holds, with no constructor run. */
#define VPTRSAN_STATIC_OBJECT_SECTION "vptrsan_static_objects"

struct vptrsan_global {
  vptrsan_offset address;
  vptrsan_offset description; /* Text: the name and where it is defined. */
  uint64_t size, size_with_redzone;
};
#define VPTRSAN_GLOBAL_SECTION "vptrsan_globals"

/* A function that lends out no memory of its frame but guarded locals, whose shadow it writes. */
struct vptrsan_function {
  int32_t begin; /* The distance from this field to the function. */
  uint32_t size;
};
#define VPTRSAN_FUNCTION_SECTION "vptrsan_functions"

struct vptrsan_span {
  const void *begin, *end;
};

/* One for each executable or shared library. `abi_version` stays first in every version. */
struct vptrsan_module {
  uint64_t abi_version;
  struct vptrsan_span classes, vtables, static_objects, globals, functions;
  struct vptrsan_module *next; /* For the runtime. */
};
void __vptrsan_add_module(struct vptrsan_module *module);
void __vptrsan_remove_module(struct vptrsan_module *module);
/* Called once for each module that has such files. */
void __vptrsan_add_full_mode(struct vptrsan_module *module);
void __vptrsan_remove_full_mode(struct vptrsan_module *module);
void __vptrsan_add_unoptimized(struct vptrsan_module *module);

/* Returns the runtime's function called `name`, or null. A weak stub of the sanitizer interface
 * asks this before it runs its own body. `*known` starts as 0 and remembers the answer. */
void *__vptrsan_find_interface(const char *name, uintptr_t *known);

/* ---- Objects ---- */

enum vptrsan_use {
  VPTRSAN_USE_CALL,
  VPTRSAN_USE_MEMBER_POINTER,
  VPTRSAN_USE_MEMBER, /* A call of a function that is not virtual. */
  VPTRSAN_USE_DESTRUCTOR,
  VPTRSAN_USE_DELETE,
  VPTRSAN_USE_DELETE_EXACT, /* No virtual destructor takes part: the class must be the very one. */
  VPTRSAN_USE_DYNAMIC_CAST,
  VPTRSAN_USE_TYPEID,
  VPTRSAN_USE_VIRTUAL_BASE,
  VPTRSAN_USE_DOWNCAST,
};

static inline int vptrsan_use_destroys(unsigned use) {
  return use >= VPTRSAN_USE_DESTRUCTOR && use <= VPTRSAN_USE_DELETE_EXACT;
}

/* What a check is for. The function's name follows, and may be empty. */
struct vptrsan_site {
  int32_t expected; /* Distance from this field to a struct vptrsan_class, or 0 for any class. */
  int32_t key;
  int32_t slot; /* In the vtable, or -1. For a downcast, the base's offset in `expected`. */
  uint16_t use, column;
};

/* `builder` is the class of the calling constructor or destructor, or null if the vtable is not
 * that class's own. Each is called just after its vptr is stored. `callers` is 0, or what one of
 * these four returned earlier in the same call of the same function; it saves a walk of the stack.
 */
uint64_t __vptrsan_construct(void *object, const void *vptr,
                             const struct vptrsan_class *constructor_class, uint64_t callers);
/* The same, where a base's constructor has probably begun the object. */
uint64_t __vptrsan_construct_more(void *object, const void *vptr,
                                  const struct vptrsan_class *constructor_class, uint64_t callers);
/* With a null `vptr`, the destructor has stored none, and the object keeps its class. */
uint64_t __vptrsan_destroy_begin(void *object, const void *vptr,
                                 const struct vptrsan_class *constructor_class, uint64_t callers);
uint64_t __vptrsan_destroy_end(void *object, size_t size, uint64_t callers);
/* Before a class's own operator delete: ends an object that no destructor has ended. */
void __vptrsan_release(void *object);

/* Before a memcpy or memmove whose destination has the type of a polymorphic class. */
void __vptrsan_copy_over_object(void *to, const void *from, size_t size);

/* -fvptrsan-bypass-pools. The first returns null, and the second 0, to leave it to the pool. */
void *__vptrsan_bypass_new(size_t size, size_t alignment);
int __vptrsan_bypass_delete(void *block);

/* ---- Slow paths. These keep every register but r11, as LLVM's preserve_all convention asks, and
 * the runtime has one function for each size: __vptrsan_load1 to __vptrsan_store16. ---- */

void __vptrsan_check_object(const void *object, const struct vptrsan_site *site);
void __vptrsan_load(const void *address, size_t size);
void __vptrsan_store(void *address, size_t size);
void __vptrsan_copy(void *to, const void *from, size_t size);

/* Checked forms of the memory intrinsics. */
void *__vptrsan_memcpy(void *to, const void *from, size_t size);
void *__vptrsan_memmove(void *to, const void *from, size_t size);
void *__vptrsan_memset(void *to, int byte, size_t size);

/* ---- Frames: a function's guarded locals share one block, which starts with a header. ---- */

enum {
  VPTRSAN_FRAME_HEADER_SIZE = 32,
  VPTRSAN_FRAME_UNIT = 64,         /* A block's size is a multiple of this. */
  VPTRSAN_FRAME_OWNER_OFFSET = 24, /* The function clears this word of the header as it returns. */
  VPTRSAN_MAX_SIZED_FRAME =
      256, /* Each size so far has a faster __vptrsan_enter_escaping_frameSIZE. */
};

struct vptrsan_variable {
  uint32_t offset, size;
  uint32_t line; /* Of the declaration, or 0. */
};

/* Followed by the variables, and then by two strings for each: its name, and its file or, if that
 * is the same as the last one's, nothing. */
struct vptrsan_frame {
  uint32_t size, variables;
};

/* Each returns the block to use, and leaves that address in the first word of `block`; the caller
 * writes the shadow. The later two are for blocks that may be pointed to after the return; with
 * detect_stack_use_after_return=1, they move the block to the fake stack. All follow LLVM's
 * preserve_most convention. */
void *__vptrsan_enter_frame(const struct vptrsan_frame *frame, void *block);
void *__vptrsan_enter_escaping_frame(const struct vptrsan_frame *frame, void *block);
void *__vptrsan_enter_aligned_escaping_frame(const struct vptrsan_frame *frame, void *block,
                                             size_t alignment);
/* An exception or a longjmp is about to leave frames without a return, or has just done so. */
void __vptrsan_abandon_frames(void);
void __vptrsan_fill_shadow(void *shadow, int byte, size_t count);
/* `variable` has a header before it, and after it a redzone to the second next multiple of 32. */
void __vptrsan_enter_alloca(const struct vptrsan_frame *frame, void *variable, size_t size);
void __vptrsan_leave_allocas(void *low, void *high, int shadow_code);

static_assert(sizeof(struct vptrsan_identity) == 24 && sizeof(struct vptrsan_class) == 16 &&
                  sizeof(struct vptrsan_site) == 16 && sizeof(struct vptrsan_module) == 96,
              "update the pass and VPTRSAN_ABI_VERSION");
static_assert(VPTRSAN_SHADOW_FLAGS == VPTRSAN_SHADOW_FLAG_BITS, "update the macro");

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif /* __ASSEMBLER__ */
