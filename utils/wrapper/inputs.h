/* wrapper/inputs.h: tells build tools and compiler caches of the files that shape an object besides
 * its source: the plugins and the ignore lists. */
#pragma once
#include "common/list.h"
#include <stdbool.h>
#include <stdint.h>

enum { INPUTS_MAX_MEGABYTES = 256 };

/* A hash of the files' contents. Ends the process if one cannot be read, or is too large. */
uint64_t inputs_digest(const struct list *files);

/* Appends the clang flags that name `files` in a dependency file and, if the command
 * `preprocesses`, in its output. The first file's path has no semicolon. */
void inputs_declare(const struct list *files, bool preprocesses, struct list *out);
