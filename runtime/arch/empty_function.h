/* arch/empty_function.h: recognises the machine code of a function that does nothing. */
#pragma once
#include "base/compiler.h"

/* Returns whether the code at `function` only returns, perhaps with a result of 0. */
bool empty_function_is_at(const void *function);
