/* report/shorten.h: shortens C++ names for a terminal. It keeps no state. */
#pragma once
#include "base/text.h"

/* Appends `text`. Template arguments that are longer than `longest` bytes become "<...>". */
void shorten_templates(struct text *out, struct slice text, size_t longest);
/* Appends a function's name in about `room` bytes. It gives up first the template arguments, then
 * the result type, and then the parameters. */
void shorten_function(struct text *out, struct slice name, size_t room);
