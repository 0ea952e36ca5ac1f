/* os/linux/c_library.c: facts that only glibc has. */
#include "os/c_library.h"
#include <errno.h>
#include <gnu/libc-version.h>
#include <string.h>

/* No other module has a reason to define this function. */
uintptr_t c_library_address(void) { return (uintptr_t)gnu_get_libc_version; }

const char *c_library_program_name(void) { return program_invocation_name; }

bool c_library_is_at_least(const char *version) {
  return strverscmp(gnu_get_libc_version(), version) >= 0;
}
