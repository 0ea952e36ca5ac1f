/* wrapper/inputs.h: tells build tools and compiler caches that an object file depends on the
 * plugins and the ignore lists, so that a change to either rebuilds it. */
#pragma once
#include "common/list.h"
#include <stdbool.h>
#include <stdint.h>

enum { INPUTS_MAX_MEGABYTES = 256 };

/* Returns a hash of the files' contents. Ends the process if a file cannot be read, or is larger
 * than INPUTS_MAX_MEGABYTES. */
uint64_t inputs_digest(const struct list *files);

/* Appends the clang flags that name `files` in a dependency file. If the command `preprocesses`,
 * the flags name them in its output too. The first file's path must have no semicolon. */
void inputs_declare(const struct list *files, bool preprocesses, struct list *out);
