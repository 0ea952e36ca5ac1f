/* entry/linux/libc/compare_hooks.h: calls the program's __sanitizer_weak_hook_ functions, by which
 * a fuzzer learns what memcmp and its kin have compared. */
#pragma once
#include "base/compiler.h"

#pragma GCC visibility push(default)
#include <sanitizer/common_interface_defs.h>
#pragma GCC visibility pop
#pragma weak __sanitizer_weak_hook_memcmp
#pragma weak __sanitizer_weak_hook_memmem
#pragma weak __sanitizer_weak_hook_strcasecmp
#pragma weak __sanitizer_weak_hook_strcasestr
#pragma weak __sanitizer_weak_hook_strcmp
#pragma weak __sanitizer_weak_hook_strncasecmp
#pragma weak __sanitizer_weak_hook_strncmp
#pragma weak __sanitizer_weak_hook_strstr

extern __attribute__((visibility("hidden"))) bool compare_hooks_are_on;

/* The heap library's constructor calls this once. */
void compare_hooks_start(void);

/* Calls a hook with the interceptor's return address, the further arguments, and `result`. */
#define TELL_HOOK(name, ...)                                                                       \
  (unlikely(compare_hooks_are_on) && __sanitizer_weak_hook_##name                                  \
       ? __sanitizer_weak_hook_##name((void *)caller.frame->return_address, __VA_ARGS__, result)   \
       : (void)0)
