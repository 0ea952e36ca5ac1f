/* objects/pools.h: records the history of the slots of a program's own allocators, and of the
 * memory that the program poisons.
 * Any thread may call in. A slot belongs to its caller, so there are no locks. */
#pragma once
#include "shadow/place.h"

enum { POOL_NONE, POOL_POISON }; /* The program's pools are numbered after these. */

/* Returns the number of the pool with this name. After about 4096 names, further pools share
 * one. */
uint32_t pools_number(const char *name);

/* Unpoisons a slot, and starts a new history for it. */
void pools_allocate(uint32_t pool, uintptr_t slot, size_t size, const struct frame_record *frame);
/* Unpoisons a slot, and keeps its history. */
void pools_reopen(uintptr_t slot, size_t size);
/* Ends the objects in the slot and poisons it. With POOL_POISON, the objects stay alive. */
void pools_release(uint32_t pool, uintptr_t slot, size_t size, const struct frame_record *frame)
    CORE_API(pools_release);
/* Releases every slot in an arena, and poisons the whole arena. */
void pools_reset(uint32_t pool, uintptr_t arena, size_t size, const struct frame_record *frame);
/* Unpoisons the memory and drops its history. */
void pools_forget(uintptr_t begin, size_t size);
/* Returns whether this pool has already released the slot. Without a shadow, it returns false. */
bool pools_is_released(uint32_t pool, uintptr_t slot);

/* Describes the slot or poisoned range that `address` belongs to. Returns false if there is
 * none. */
bool pools_locate(uintptr_t address, struct place *place) CORE_API(pools_locate);
