/* shadow/instrumented.h: the list of the instrumented executable and libraries.
 *
 * One lock guards the list. A module cannot be unloaded while a thread holds that lock, so its
 * tables may be read only under it. No other lock of the runtime is taken while it is held.
 * Its holder's signals are blocked, because a handler might wait for the heap's lock. */
#pragma once
#include "os/lock.h"
#include "vptrsan/abi.h"

/* Returns the first module; the list goes on through `next`. The calls may nest,
 * since `*is_outermost` tells instrumented_unlock whether to release the lock. */
const struct vptrsan_module *instrumented_lock(bool *is_outermost) CORE_API(instrumented_lock);
void instrumented_unlock(bool is_outermost) CORE_API(instrumented_unlock);
void instrumented_after_fork(void);

void instrumented_add(struct vptrsan_module *module);
void instrumented_remove(struct vptrsan_module *module);

/* Returns the entry of the vtable that `vptr` points into, or null. The caller holds the lock. */
const struct vptrsan_vtable *instrumented_find_vtable(uintptr_t vptr);

/* Returns the enum vptrsan_function_flag of the function that holds `return_address`. It is 0 for
 * uninstrumented code. */
unsigned instrumented_function_flags(uintptr_t return_address)
    CORE_API(instrumented_function_flags);

static inline bool instrumented_guards_all_locals(uintptr_t return_address) {
  return instrumented_function_flags(return_address) & VPTRSAN_FUNCTION_GUARDS_LOCALS;
}
