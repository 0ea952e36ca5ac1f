/* tool/heap_text.h: prints one look at a running program's heap for a reader. */
#pragma once
#include <jansson.h>
#include <stdbool.h>

/* Prints the `top` largest entries of each list or, with `shows_growth`, those that have grown
 * most. */
void heap_text_print(const json_t *look, bool shows_growth, size_t top);
