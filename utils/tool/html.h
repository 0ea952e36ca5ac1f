/* tool/html.h: writes bugs as one web page, which loads no other file and runs no script. */
#pragma once
#include "tool/bugs.h"
#include <stdbool.h>

/* Ends the process if the file cannot be written. `is_complete` says that every log was read whole.
 */
void html_write(const char *path, const struct bugs *bugs, bool is_complete);
