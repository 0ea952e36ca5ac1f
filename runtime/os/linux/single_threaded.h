/* os/linux/single_threaded.h: the part of os/threads.h that must be inline, because free uses it.
 */
#pragma once
#include "base/compiler.h"
#include <sys/single_threaded.h>

ALWAYS_INLINE bool threads_never_started(void) { return __libc_single_threaded; }
