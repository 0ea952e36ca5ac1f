/* objects/callable.h: judges a table that does not look like a C++ vtable. C, a mocking library or
 * a JIT may have made it; or it lacks RTTI, and its first slot is null or missing, as in a class
 * that has only virtual bases. Any thread may ask, and so may a signal handler. */
#pragma once
#include "objects/vtables.h"

/* Where the site reads the table. */
uintptr_t callable_slot(uintptr_t vptr, const struct vptrsan_site *site);
/* Whether the site can use the table. `vptr` may be any value. */
bool callable_is_usable(uintptr_t vptr, const struct vptrsan_site *site);
/* Whether that has been found so, for a table that lies in no module and is not poisoned. It calls
 * nothing outside the runtime. */
bool callable_is_known(uintptr_t vptr, const struct vptrsan_site *site);
