/* tool/log.h: reads the logs that the option json_path writes; docs/formats.md has the format. A
 * log is untrusted input: a damaged line is named on stderr and skipped. */
#pragma once
#include <jansson.h>
#include <stdbool.h>

/* Calls `visit` with each valid report in the file. `visit` may keep the report with json_incref.
 * Prints what is wrong with any other line, and returns false if there was one. */
bool log_read(const char *path, void (*visit)(json_t *report, void *context), void *context);

/* These return a member of a report, an event or a frame: "" or 0 if it is absent. */
const char *log_text(const json_t *object, const char *key);
json_int_t log_number(const json_t *object, const char *key);
json_int_t log_line(const json_t *frame);
/* Returns whether the frame is in the C or C++ library, or in their headers. */
bool log_is_standard(const json_t *frame);
/* Returns "FILE:LINE in FUNCTION", or as much of that as is known. The caller frees it. */
char *log_place(const json_t *frame);
/* Returns the same without `folder`, if the path starts with that. */
char *log_short_place(const json_t *frame, const char *folder);
