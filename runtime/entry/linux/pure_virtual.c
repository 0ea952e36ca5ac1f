/* entry/linux/pure_virtual.c: replaces the C++ library's handler of pure virtual calls. */
#include "check/pure_virtual.h"
#include "entry/linux/intercept.h"

/* The handler is called in place of the virtual function, so it receives that function's arguments.
 */
REPLACE(void, __cxa_pure_virtual, (uintptr_t first, uintptr_t second)) {
  pure_virtual_report(first, second, THIS_FRAME());
  __builtin_trap();
}
