/* heap/lock.h: the heap's only lock. It guards the quarantine, the
 * creation of slabs, the queues of paged slots and the heap profile. The fast paths do not take it.
 *
 * A signal handler may allocate while its thread holds the lock, and must then do without. With two
 * locks, the handlers of two threads could each wait for the one that the other's thread holds. */
#pragma once
#include "os/lock.h"

extern __attribute__((visibility("hidden"))) struct lock heap_lock;
