/* tool/program.h: examines a program before `vptrsan run` starts it. Both functions end the process
 * with a message on failure. */
#pragma once

/* Searches PATH for `name` as a shell does. Returns a path that holds a slash, which the caller
 * frees. */
char *program_find(const char *name);

/* Ends the process if the program, or a script's interpreter, would ignore LD_PRELOAD and so run
 * unchecked, or has another sanitizer's heap. */
void program_require_preloadable(const char *path);
