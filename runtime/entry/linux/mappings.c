/* entry/linux/mappings.c: intercepts the calls that unmap or replace pages, to drop what the
 * runtime knows about them. */
#include "entry/linux/intercept.h"
#include "generations/slots.h"
#include "heap/heap.h"
#include "objects/registry.h"
#include "os/memory_map.h"
#include "os/modules.h"
#include "trace/unwind.h"
#include <sys/mman.h>

/* Clears the poison and the object records of pages whose contents are gone. The heap's ranges keep
 * their poison, even if the program remaps a block. */
static void forget(void *pages, size_t size) {
  const uintptr_t begin = (uintptr_t)pages;
  size = round_up(size, PAGE_BYTES);
  heap_note_altered(begin);
  unwind_forget(begin, size);
  if (begin % PAGE_BYTES || begin >= ADDRESS_LIMIT || size > ADDRESS_LIMIT - begin ||
      heap_owns(begin))
    return;
  if (size >= MB || shadow_scan(shadow_of(begin), size / GRANULE, SHADOW_FOR_WRITE))
    shadow_fill(begin, size, 0);
  registry_forget(begin, size);
  slots_forget(begin, size);
}

/* The pages are forgotten before the call, because afterwards another thread may have mapped the
 * same addresses. */
INTERCEPT(int, munmap, (void *pages, size_t size)) {
  forget(pages, size);
  return REAL(munmap)(pages, size);
}

static bool forget_if_at(const struct mapping *mapping, void *pages) {
  if (mapping->begin == (uintptr_t)pages && slice_contains(mapping->name, "/SYSV"))
    forget(pages, mapping->end - mapping->begin);
  return mapping->begin < (uintptr_t)pages;
}

INTERCEPT(int, shmdt, (void *pages)) {
  memory_map_for_each(forget_if_at, pages);
  return REAL(shmdt)(pages);
}

#define MMAP_FUNCTION(name)                                                                        \
  INTERCEPT(void *, name,                                                                          \
            (void *address, size_t size, int protection, int flags, int file, off_t offset)) {     \
    void *pages = REAL(name)(address, size, protection, flags, file, offset);                      \
    if (pages != MAP_FAILED && flags & MAP_FIXED)                                                  \
      forget(pages, size);                                                                         \
    return pages;                                                                                  \
  }

MMAP_FUNCTION(mmap)
MMAP_FUNCTION(mmap64)

INTERCEPT(void *, mremap, (void *old, size_t old_size, size_t size, int flags, void *address)) {
  if (flags & MREMAP_MAYMOVE)
    forget(old, old_size);
  else if (size < old_size)
    forget((char *)old + round_up(size, PAGE_BYTES), old_size - size);
  void *pages = REAL(mremap)(old, old_size, size, flags, address);
  if (pages != MAP_FAILED && pages != old)
    forget(pages, size);
  return pages;
}

INTERCEPT(int, madvise, (void *pages, size_t size, int advice)) {
  if (advice != MADV_DONTNEED && advice != MADV_HUGEPAGE) {
    heap_note_altered((uintptr_t)pages);
    unwind_forget((uintptr_t)pages, size);
  }
  return REAL(madvise)(pages, size, advice);
}

INTERCEPT(int, mprotect, (void *pages, size_t size, int protection)) {
  if (!(protection & PROT_READ))
    unwind_forget((uintptr_t)pages, size);
  return REAL(mprotect)(pages, size, protection);
}
