/* heap/lock.c: the heap's only lock. */
#include "heap/lock.h"

struct lock heap_lock;
