/* wrapper/response.h: reads and writes response files (@FILE), in the syntax that clang uses on
 * Linux. A failure to read or write ends the process with a message. */
#pragma once
#include "common/list.h"

enum { RESPONSE_MAX_DEPTH = 64 };

/* Appends the words of `text` to `out`. It does not expand a word that starts with @. */
void response_split(const char *text, struct list *out);

/* Appends `argument` to `out`, or for @FILE the arguments in it. As in clang, names are relative to
 * the working directory, and an @FILE that does not exist stays as it is. Ends the process if a
 * file cannot be read, or files nest deeper than RESPONSE_MAX_DEPTH. */
void response_expand(const char *argument, struct list *out);

/* Joins the null-terminated `arguments` into one line, quoted so that clang, a shell, CMake and
 * pkg-config all read it back. The caller frees the line. */
char *response_join(char *const *arguments);

/* Writes `text` to a nameless file that survives exec. Returns its path, which the caller frees. */
char *response_write(const char *text);
