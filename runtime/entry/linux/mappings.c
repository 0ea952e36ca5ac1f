/* entry/linux/mappings.c: memory and libraries are mapped and unmapped. */
#include "base/options.h"
#include "entry/linux/deep_binding.h"
#include "entry/linux/intercept.h"
#include "heap/heap.h"
#include "os/linux/syscall.h"
#include "os/memory_map.h"
#include "trace/unwind.h"
#include <dlfcn.h>
#include <errno.h>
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

static bool fault_in_unless_reserved(const struct mapping *mapping, void *context) {
  (void)context;
  for (uintptr_t at = mapping->begin, begin, end; mapping->is_readable && at < mapping->end;
       at = end) {
    pages_next_reserved(at, &begin, &end);
    if (begin > at)
      SYSCALL(SYS_mlock, at, min_size(begin, mapping->end) - at);
  }
  return true;
}

/* The runtime has reserved terabytes, so its pages, the heap's among them, are locked only as they
 * are touched. MCL_CURRENT makes the kernel refuse now if the limit is too low for the runtime's
 * later mappings. Page guards cannot be put in locked memory, and before Linux 5.18 locked pages
 * cannot be given back. */
INTERCEPT(int, mlockall, (int flags)) {
  if (!(flags & (MCL_CURRENT | MCL_FUTURE)))
    return REAL(mlockall)(flags);
  if (options.guard || SYSCALL(SYS_madvise, 0, 0, MADV_DONTNEED_LOCKED) != 0) {
    errno = ENOMEM;
    return -1;
  }
  const int result = REAL(mlockall)(flags | MCL_CURRENT | MCL_ONFAULT);
  if (result == 0 && flags & MCL_CURRENT && !(flags & MCL_ONFAULT))
    memory_map_for_each(fault_in_unless_reserved, NULL);
  return result;
}

/* This must be a tail call, since dlopen searches the run path of whichever file its return address
 * is in. */
INTERCEPT(void *, dlopen, (const char *path, int flags)) {
  if (flags & RTLD_DEEPBIND)
    deep_binding_prepare();
  TAIL_CALL REAL(dlopen)(path, flags);
}

INTERCEPT(int, dlclose, (void *library)) {
  const int result = REAL(dlclose)(library);
  vtables_sweep(depot_capture(THIS_FRAME(), EVENT_OTHER, 0));
  return result;
}
