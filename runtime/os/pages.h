/* os/pages.h: reserves, protects and releases pages of memory. A reservation is lazy: a page costs
 * nothing until it is touched. Any thread or signal handler may call these, and they take no
 * lock. */
#pragma once
#include "arch/bytes.h"
#include "base/bits.h"

#define PAGE_BYTES CPU_PAGE_BYTES
#define MAX_PAGE_BYTES (64 * KB)
#define HUGE_PAGE_BYTES (2 * MB)

/* Returns zeroed memory that the leak check does not scan. If there is none, it ends the process
 * with a message that names `purpose`. */
void *pages_reserve(size_t size, const char *purpose) CORE_API(pages_reserve);
/* Works like pages_reserve, at a fixed address. It needs no relocation and no thread-local storage,
 * so an IFUNC resolver may call it. */
void pages_reserve_at(uintptr_t address, size_t size, const char *purpose)
    CORE_API(pages_reserve_at);
/* Reserves memory and stores it in `*slot`, unless that is set already or another thread sets it
 * first. Returns what `*slot` then holds. */
KEEPS_REGISTERS void *pages_reserve_once(void **slot, size_t size, const char *purpose)
    CORE_API(pages_reserve_once);
void pages_unreserve(void *pages, size_t size) CORE_API(pages_unreserve);
/* Finds the lowest reservation that ends after `address`. If there is none, it sets both results to
 * UINTPTR_MAX and returns false. */
bool pages_next_reserved(uintptr_t address, uintptr_t *begin, uintptr_t *end)
    CORE_API(pages_next_reserved);

/* Returns zeroed memory that the leak check scans like the program's own, or null. */
void *pages_map(size_t size) CORE_API(pages_map);
/* Makes free addresses inaccessible, so that nothing else gets them. Returns false if any is taken.
 */
bool pages_block(uintptr_t address, size_t size);
void pages_unmap(void *pages, size_t size) CORE_API(pages_unmap);

/* The functions from here to pages_inherit_on_fork take whole pages of a reservation. Those that
 * return bool return false if the kernel refuses. */

/* Makes the pages readable and writable. */
bool pages_commit(uintptr_t address, size_t size) CORE_API(pages_commit);
/* Makes the pages inaccessible, and keeps their contents. An IFUNC resolver may call it. */
void pages_protect(uintptr_t address, size_t size) CORE_API(pages_protect);
/* Gives the memory back to the kernel, even if the program has locked it. It then reads as zeroes.
 */
void pages_decommit(uintptr_t address, size_t size) CORE_API(pages_decommit);
/* Gives the memory back, and also undoes whatever has been done to its mapping. */
enum page_access { PAGES_INACCESSIBLE, PAGES_READ_WRITE };
void pages_reset(uintptr_t address, size_t size, enum page_access access) CORE_API(pages_reset);
/* Moves pages, with their protection, without copying them. The source stays reserved and reads as
 * zeroes. After a failure, the source is intact and the target has been reset. */
bool pages_move(uintptr_t to, uintptr_t from, size_t size) CORE_API(pages_move);
/* Gives memory to the pages in one step, which is cheaper than a page fault on each. */
void pages_populate(uintptr_t address, size_t size) CORE_API(pages_populate);

/* A guard marker discards a page and makes it inaccessible without splitting its mapping. Linux has
 * them from 6.13. If the program has locked the pages, marking fails until they are decommitted. */
bool pages_mark_guard(uintptr_t address, size_t size) CORE_API(pages_mark_guard);
bool pages_unmark_guard(uintptr_t address, size_t size) CORE_API(pages_unmark_guard);
/* Undoes the program's request that a forked child should lack these pages, or get them zeroed. */
void pages_inherit_on_fork(uintptr_t address, size_t size) CORE_API(pages_inherit_on_fork);

/* Returns the end of the address space. It ends the process if that is too small for the runtime.
 * An IFUNC resolver may call it. */
uintptr_t pages_address_limit(void);
/* Returns how many separate mappings the kernel allows a process. */
size_t pages_max_mappings(void) CORE_API(pages_max_mappings);
/* Returns the bytes of memory and swap that the machine has, or 0 if that is unknown. */
size_t pages_machine_bytes(void) CORE_API(pages_machine_bytes);

/* Zeroes any range of bytes, and gives the whole pages in it back to the kernel. */
void pages_clear(uintptr_t address, size_t size) CORE_API(pages_clear);
void pages_prefer_huge(uintptr_t address, size_t size) CORE_API(pages_prefer_huge);
/* Returns whether the 8 bytes at `address` can be read. It costs a system call. */
bool pages_are_readable(uintptr_t address) CORE_API(pages_are_readable);
