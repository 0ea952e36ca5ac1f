/* objects/pools.h: the history of the slots that a program's own allocators tell of, and of the
 * memory that it poisons. A slot belongs to its caller, so there are no locks. */
#pragma once
#include "shadow/place.h"

enum { POOL_NONE, POOL_POISON }; /* Pools are numbered after these. */

/* The same name gives the same number. Past 4096 names, pools share one. */
uint32_t pools_number(const char *name);

void pools_allocate(uint32_t pool, uintptr_t slot, size_t size, const struct frame_record *frame);
/* Lifts the poison, and keeps the history. */
void pools_reopen(uintptr_t slot, size_t size);
/* Ends the objects in the slot and poisons it. With POOL_POISON, objects live on. */
void pools_release(uint32_t pool, uintptr_t slot, size_t size, const struct frame_record *frame)
    CORE_API(pools_release);
/* The same for every slot in an arena. */
void pools_reset(uint32_t pool, uintptr_t arena, size_t size, const struct frame_record *frame);
/* Makes the memory ordinary again. */
void pools_forget(uintptr_t begin, size_t size);
bool pools_is_released(uint32_t pool, uintptr_t slot);

bool pools_locate(uintptr_t address, struct place *place) CORE_API(pools_locate);
