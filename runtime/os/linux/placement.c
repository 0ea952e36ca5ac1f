/* os/linux/placement.c: starts the program again when its libraries are in the way.
 *
 * With a very large limit on the stack, the kernel moves the libraries down, and with 32 random
 * bits it spreads them over 16 TB. At least a quarter of those places leave the fixed addresses
 * free. So a few tries are enough, and nothing that the program could notice has to change. */
#include "os/linux/placement.h"
#include "base/bits.h"
#include "base/options.h"
#include "os/linux/syscall.h"
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <unistd.h>

/* The libraries that are loaded at start-up are no further than this from the runtime. */
#define LIBRARIES_REACH (64 * GB)

extern void *__libc_stack_end;

static bool has_unlucky_place(uintptr_t address, size_t size) {
  enum { QUERY = -1 };
  const uintptr_t own_code = (uintptr_t)placement_retry_if_random;
  struct rlimit stack = {0};
  SYSCALL(SYS_getrlimit, RLIMIT_STACK, &stack);
  /* An emulator such as Valgrind puts the libraries at the same low addresses every time. */
  return stack.rlim_cur > TB && !(SYSCALL(SYS_personality, (unsigned)QUERY) & ADDR_NO_RANDOMIZE) &&
         own_code > TB &&
         is_within(own_code + LIBRARIES_REACH, address, size + 2 * LIBRARIES_REACH);
}

/* libc sets `environ` before any constructor runs. Until then the kernel's argc, argv and
 * environment are untouched on the stack, unless the loader was run as a command, when AT_BASE is
 * 0. */
void placement_retry_if_random(uintptr_t address, size_t size) {
  static char path[OPTION_PATH_MAX];
  if (environ || !getauxval(AT_BASE) || !has_unlucky_place(address, size) ||
      SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1) <= 0)
    return;
  const long *count = __libc_stack_end;
  SYSCALL(SYS_execve, path, count + 1, count + 1 + *count + 1);
}
