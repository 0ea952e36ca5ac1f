/* objects/callable.h: decides whether a call may go through a table that does not look like a C++
 * vtable. C code, a mocking library or a JIT may have made such a table. It may also be a vtable
 * without RTTI whose first slot is null or missing, as in a class that has only virtual bases.
 * Any thread may call these functions, and so may a signal handler. */
#pragma once
#include "objects/vtables.h"

/* Returns the address at which the site reads the table. */
uintptr_t callable_slot(uintptr_t vptr, const struct vptrsan_site *site);
/* Returns whether the site can use the table. `vptr` may be any value. */
bool callable_is_usable(uintptr_t vptr, const struct vptrsan_site *site);
/* Returns whether callable_is_usable has already accepted the slot and its target, and the slot is
 * not poisoned. It knows only tables that lie in no module, and calls nothing outside the
 * runtime. */
bool callable_is_known(uintptr_t vptr, const struct vptrsan_site *site);
