/* members/unchecked_code.h: decides whether the process holds uninstrumented code that could have
 * built an object of some class. Such code may rebuild a destroyed object with the very same bytes,
 * and nothing would then tell the new object from the old one. */
#pragma once
#include "base/compiler.h"
#include "vptrsan/abi.h"

/* `was_built_here` says that instrumented code built the object that is now destroyed. If the
 * answer is yes for one of the program's own classes, one line tells the user. It takes the
 * loader's lock, and then that of the instrumented modules. */
bool unchecked_code_may_build(const struct vptrsan_class *c, bool was_built_here);
