/* tool/program.h: what is known of a program before it runs. Both end the process on failure. */
#pragma once

/* Searches PATH as a shell does. Returns a path with a slash in it, which the caller frees. */
char *program_find(const char *name);

/* Refuses a program, or a script's interpreter, that would ignore LD_PRELOAD and run unchecked. */
void program_require_preloadable(const char *path);
