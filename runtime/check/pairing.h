/* check/pairing.h: decides whether a call of malloc or free can be part of a mismatch.
 *
 * A prebuilt module may keep its operator new and delete to itself, as one with a hidden, static
 * C++ library does. The runtime then sees those operators only as calls of malloc and free, which
 * may rightly pair with another module's delete or new. Such a module has no effect on the verdict
 * for any other module's calls. The two tests take the loader's lock. */
#pragma once
#include "heap/block.h"

/* Call this before the first free. `prefixes` lists how the mangled names of the global operators
 * new and delete start, and ends with null. */
void pairing_start(const char *const *prefixes);

/* Returns whether the call of malloc that returns to this address is known not to come from such an
 * operator. */
bool pairing_is_plain_malloc(uintptr_t return_address);
/* Returns the same for a call of free. `block` is the live block that is being freed. */
bool pairing_is_plain_free(uintptr_t return_address, const struct block *block);
