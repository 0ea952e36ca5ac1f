/* check/pairing.h: tells a call of malloc or free from the work of an operator new or delete
 * that a prebuilt module keeps to itself, as one with a hidden, static C++ library does. Such a
 * module has no effect on the calls of any other. Both functions take the loader's lock. */
#pragma once
#include "heap/block.h"

/* Whether the call of malloc, or of free, that returns there is known to be no such operator's. */
bool pairing_is_plain_malloc(uintptr_t return_address);
/* `block` is the live block that is being freed. */
bool pairing_is_plain_free(uintptr_t return_address, const struct block *block);
