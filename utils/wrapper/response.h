/* wrapper/response.h: response files (@FILE), in the syntax that clang reads on Linux. */
#pragma once
#include "common/list.h"

enum { RESPONSE_MAX_DEPTH = 64 };

/* Appends the words of `text` to `out`. Pure. */
void response_split(const char *text, struct list *out);

/* Appends `argument` to `out`, or for @FILE the arguments in it. As in clang, names are relative to
 * the working directory, and an @FILE that does not exist stays as it is. Ends the process if a
 * file cannot be read, or files nest deeper than RESPONSE_MAX_DEPTH. */
void response_expand(const char *argument, struct list *out);

/* Writes `arguments` to a nameless file that survives exec. Returns the @FILE argument that stands
 * for them, which the caller frees. */
char *response_write(char *const *arguments);
