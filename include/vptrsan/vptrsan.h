/* vptrsan/vptrsan.h: the functions and attributes by which a C or C++ program talks to
 * VptrSanitizer. In a build without the sanitizer, all of them compile away. docs/pools.md has
 * examples. */
#ifndef VPTRSAN_VPTRSAN_H
#define VPTRSAN_VPTRSAN_H
#include <stddef.h>

/* A pool stands for one of the program's own allocators. Calls that name the same pool must not
 * overlap in time, so make them under the allocator's own lock. The structure has the same layout
 * with and without the sanitizer. */
struct vptrsan_pool {
  const char *name; /* Reports call the pool by this name. */
  size_t delay;     /* How many slots vptrsan_pool_quarantine holds back. */
  size_t number;    /* This field and the next belong to the runtime. */
  void *held;
};

#define VPTRSAN_POOL_INIT_WITH_DELAY(name, delay) {(name), (delay), 0, NULL}
#define VPTRSAN_POOL_INIT(name) VPTRSAN_POOL_INIT_WITH_DELAY(name, 256)

#ifdef __SANITIZE_VPTR__

/* Put this on a function to turn off every check in it. The objects that it constructs and destroys
 * are still tracked. */
#define VPTRSAN_NO_CHECK __attribute__((disable_sanitizer_instrumentation))
/* Put this after `struct` or `class`, and -fvptrsan-bypass-pools leaves the class to its own
 * operator new. */
#define VPTRSAN_KEEP_POOL __attribute__((annotate("vptrsan_keep_pool")))

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Says that the pool hands out `slot`. Call this before touching the slot. */
void vptrsan_pool_allocated(struct vptrsan_pool *pool, void *slot, size_t size);
/* Says that the pool takes `slot` back. Call this after writing any free-list link into it. */
void vptrsan_pool_released(struct vptrsan_pool *pool, void *slot, size_t size);
/* Releases every slot in an arena at once. On a new arena, it makes the gaps into redzones. */
void vptrsan_pool_reset(struct vptrsan_pool *pool, void *arena, size_t size);

/* Releases `slot` and holds it back. Returns the oldest held slot, as ordinary memory for the pool
 * to reuse, or null while there is room to hold more. Without the sanitizer, returns `slot`. */
void *vptrsan_pool_quarantine(struct vptrsan_pool *pool, void *slot, size_t size);
/* Returns the oldest held slot, or null. Call this when the pool has run dry or is being
 * destroyed. */
void *vptrsan_pool_reclaim(struct vptrsan_pool *pool);
/* Says that the memory is no longer the pool's, and drops the held slots in it. Call this before
 * the memory is put to another use, and before it is freed if the pool may hold slots in it. `pool`
 * may be null if it holds none. */
void vptrsan_pool_forget(struct vptrsan_pool *pool, void *memory, size_t size);

/* Prints what lives at an address, and its history. */
void vptrsan_describe(const void *address);

/* A program may define this, to supply options that VPTRSAN_OPTIONS can then override. */
const char *__vptrsan_default_options(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#else

#define VPTRSAN_NO_CHECK
#define VPTRSAN_KEEP_POOL

#define vptrsan_pool_allocated(pool, slot, size) ((void)(pool), (void)(slot), (void)(size))
#define vptrsan_pool_released(pool, slot, size) ((void)(pool), (void)(slot), (void)(size))
#define vptrsan_pool_reset(pool, arena, size) ((void)(pool), (void)(arena), (void)(size))
#define vptrsan_pool_forget(pool, memory, size) ((void)(pool), (void)(memory), (void)(size))
#define vptrsan_pool_quarantine(pool, slot, size) ((void)(pool), (void)(size), (void *)(slot))
#define vptrsan_pool_reclaim(pool) ((void)(pool), (void *)0)
#define vptrsan_describe(address) ((void)(address))

#endif
#endif
