/* heap/guard_pages.h: page guards. A block touches an inaccessible page, and a freed block's pages
 * become inaccessible, so a bad access faults in any code, instrumented or not. */
#pragma once
#include "heap/paged.h"

extern struct paged_zone guarded_zone;

/* Chooses between the kernel's guard markers and mprotect. */
void guard_pages_start(void);
/* A zeroed block, or null if the options or the limits leave this one to the redzones. */
void *guard_pages_allocate(size_t size, size_t alignment, block_state state, trace_id trace);
/* The first byte beside the block, short of its guard, that something has written; or 0. */
uintptr_t guard_pages_find_damage(const struct block *block);
/* The caller has claimed the block. */
void guard_pages_free(uintptr_t begin, trace_id trace);
