/* entry/linux/libc/compare_hooks.c: decides whether the interceptors call the program's hooks. */
#include "entry/linux/libc/compare_hooks.h"
#include "entry/linux/ownership.h"

bool compare_hooks_are_on;

/* libFuzzer wraps these functions itself when no sanitizer does, and then calls its own hooks. */
void compare_hooks_start(void) {
  compare_hooks_are_on = (__sanitizer_weak_hook_memcmp || __sanitizer_weak_hook_memmem ||
                          __sanitizer_weak_hook_strcasecmp || __sanitizer_weak_hook_strcasestr ||
                          __sanitizer_weak_hook_strcmp || __sanitizer_weak_hook_strncasecmp ||
                          __sanitizer_weak_hook_strncmp || __sanitizer_weak_hook_strstr) &&
                         ownership_is_ours("memcmp");
}
