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

/* Makes one line of `arguments`, quoted so that clang, a shell, CMake and pkg-config all read it
 * back. The caller frees it. */
char *response_join(char *const *arguments);

/* Writes `text` to a nameless file that survives exec. Returns its path, which the caller frees. */
char *response_write(const char *text);
