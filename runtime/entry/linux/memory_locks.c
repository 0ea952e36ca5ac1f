/* entry/linux/memory_locks.c: intercepts mlockall, so that it does not try to fill the runtime's
 * reservations. */
#include "base/options.h"
#include "entry/linux/intercept.h"
#include "os/linux/advice.h"
#include "os/linux/syscall.h"
#include "os/memory_map.h"
#include "os/pages.h"
#include <errno.h>
#include <sys/mman.h>

/* Faults in and locks the parts of a mapping that the runtime has not reserved. */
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

/* The runtime has reserved terabytes, so its pages, including the heap's, are locked only as they
 * are touched. MCL_CURRENT is always added, so that the kernel refuses now if the limit is too low
 * for the runtime's later mappings.
 *
 * The call fails if guard pages are on, because they cannot be put in locked memory. It also fails
 * before Linux 5.18, where locked pages cannot be given back. */
INTERCEPT(int, mlockall, (int flags)) {
  if (!(flags & (MCL_CURRENT | MCL_FUTURE)))
    return REAL(mlockall)(flags);
  if (options.guard || SYSCALL(SYS_madvise, 0, 0, ADVICE_DONTNEED_LOCKED) != 0) {
    errno = ENOMEM;
    return -1;
  }
  const int result = REAL(mlockall)(flags | MCL_CURRENT | MCL_ONFAULT);
  if (result == 0 && flags & MCL_CURRENT && !(flags & MCL_ONFAULT))
    memory_map_for_each(fault_in_unless_reserved, NULL);
  return result;
}
