/* heap/guard_pages.h: the allocator for guard=1. Each block touches an inaccessible page, and the
 * pages of a freed block become inaccessible, so a bad access faults even in uninstrumented code.
 * Any thread may call in. The zone's lock is taken briefly, and never with another. */
#pragma once
#include "heap/paged.h"

extern struct paged_zone guarded_zone;

/* Chooses between the kernel's guard markers and page protection. Call it once, at start-up. It
 * ends the process if the options contradict each other. */
void guard_pages_start(void);
/* Returns a zeroed block. Returns null if the options or a limit say that this block should get
 * only redzones. */
void *guard_pages_allocate(size_t size, size_t alignment, block_state state, trace_id trace);
/* A canary fills the gap between a block and its guard page. Returns the first byte of it that has
 * been overwritten, or 0. */
uintptr_t guard_pages_find_damage(const struct block *block);
/* Frees a block that the caller has claimed. */
void guard_pages_free(uintptr_t begin, trace_id trace);
