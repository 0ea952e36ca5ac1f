/* entry/heap/mappings.c: memory and libraries are mapped and unmapped. */
#include "entry/heap/intercept.h"
#include "heap/heap.h"
#include "trace/unwind.h"
#include <dlfcn.h>
#include <sys/mman.h>

/* Whatever lived there is gone. The heap's ranges keep their poison, even if a block is remapped.
 */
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
}

/* Before the call: afterwards, another thread may have the addresses. */
INTERCEPT(int, munmap, (void *pages, size_t size)) {
  forget(pages, size);
  return REAL(munmap)(pages, size);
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

/* Locking would commit terabytes of reserved addresses. */
REPLACE(int, mlockall, (int flags)) {
  (void)flags;
  return 0;
}

/* A library bound deeply would free our blocks with libc's free. This must be a tail call, since
 * dlopen searches the run path of whichever file its return address is in. */
INTERCEPT(void *, dlopen, (const char *path, int flags)) {
  TAIL_CALL REAL(dlopen)(path, flags & ~RTLD_DEEPBIND);
}

INTERCEPT(int, dlclose, (void *library)) {
  const int result = REAL(dlclose)(library);
  vtables_sweep(depot_capture(THIS_FRAME(), EVENT_OTHER, 0));
  return result;
}
