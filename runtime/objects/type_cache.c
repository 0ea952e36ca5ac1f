/* objects/type_cache.c: the spare entries of the type-check cache. */
#include "objects/type_cache.h"

uint64_t type_cache_spares[TYPE_CACHE_SPARE_ROWS][TYPE_CACHE_SPARES];
