/* objects/disputes.h: remembers the classes that the loaded files define in more than one way. The
 * caller holds the lock of the instrumented modules. */
#pragma once
#include "base/compiler.h"
#include "vptrsan/abi.h"

/* Compares a module's classes with all that were seen before. Returns whether any differs. */
bool disputes_add_module(const struct vptrsan_module *module);
/* Returns whether the class, or one of its polymorphic bases, is disputed. `c` may be null. */
bool disputes_concern(const struct vptrsan_class *c);
