/* os/private_new.h: finds the modules that keep an operator new and delete to themselves, as one
 * with a hidden, static C++ library does. Theirs are seen only as calls to malloc and free.
 *
 * Both functions take the loader's lock, and read any module that is new to them. A module is
 * remembered after it is unloaded, since its blocks may outlive it. */
#pragma once
#include "base/compiler.h"

/* Whether the call to malloc that returns there may have come from such an operator new. */
bool private_new_may_allocate(uintptr_t return_address) CORE_API(private_new_may_allocate);
/* The same for free. A tail call to it returns to a module's caller, which may be anywhere. */
bool private_new_may_release(uintptr_t return_address, uintptr_t free_function)
    CORE_API(private_new_may_release);
