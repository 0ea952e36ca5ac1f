/* tool/log.h: reads the logs that json_path writes; docs/formats.md has the format. */
#pragma once
#include <jansson.h>
#include <stdbool.h>

/* Calls `visit` with each good report in the file, which it may keep with json_incref. Says what is
 * wrong with the others, and returns false if there were any. */
bool log_read(const char *path, void (*visit)(json_t *report, void *context), void *context);

/* A member of a report, an event or a frame. One that is absent is empty or 0. */
const char *log_text(const json_t *object, const char *key);
json_int_t log_line(const json_t *frame);
/* "FILE:LINE in FUNCTION", or as much of it as is known. The caller frees it. */
char *log_place(const json_t *frame);
