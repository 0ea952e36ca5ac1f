/* The registry needs only the tombstone's address. The real table is an entry point. */
#include "objects/registry.h"

const void *const __vptrsan_tombstone[1];
