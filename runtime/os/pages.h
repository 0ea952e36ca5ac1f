/* os/pages.h: the runtime's own memory. All of it is lazy: a page costs nothing until touched. */
#pragma once
#include "base/bits.h"

#define PAGE_BYTES (4 * KB)
#define HUGE_PAGE_BYTES (2 * MB)

/* Zeroed memory that the leak check leaves alone. Ends the process if there is none. */
void *pages_reserve(size_t size, const char *purpose) CORE_API(pages_reserve);
/* The same at a fixed address. Needs no relocation and no thread, so a resolver may call it. */
void pages_reserve_at(uintptr_t address, size_t size, const char *purpose)
    CORE_API(pages_reserve_at);
/* Stores a reservation in `*slot` unless another thread does first. Returns the one that stays. */
KEEPS_REGISTERS void *pages_reserve_once(void **slot, size_t size, const char *purpose)
    CORE_API(pages_reserve_once);
void pages_unreserve(void *pages, size_t size) CORE_API(pages_unreserve);
/* The first reservation that ends after `address`; false if there is none. */
bool pages_next_reserved(uintptr_t address, uintptr_t *begin, uintptr_t *end)
    CORE_API(pages_next_reserved);

/* Zeroes a range, giving its whole pages back. */
void pages_clear(uintptr_t address, size_t size) CORE_API(pages_clear);
void pages_prefer_huge(uintptr_t address, size_t size) CORE_API(pages_prefer_huge);
/* Whether 8 bytes can be read there. It costs a system call. */
bool pages_are_readable(uintptr_t address) CORE_API(pages_are_readable);
