/* report/print.h: prints findings for people. The caller holds the report lock. */
#pragma once
#include "report/finding.h"
#include "trace/symbolize.h"

/* Prints a report's last line, or hands it to the program's __sanitizer_report_error_summary. */
void print_summary(const char *line);
void print_finding(const struct finding *f);
void print_sections(const struct finding *f);

/* The functions below print the parts of a report, for callers that need another layout. Their
 * output is buffered until print_flush. */
struct text *print_buffer(void) CORE_API(print_buffer);
void print_flush(void) CORE_API(print_flush);
/* Drops what has not been flushed. */
void print_discard(void);
/* Prints "==PID==ERROR: tool: " and turns on the colour of errors, until print_plain. */
void print_error_start(const char *tool);
/* Prints words of a report. On a terminal, long template arguments in them are shortened. */
void print_text(struct slice text);
void print_plain(void);
void print_stack(const uintptr_t *frames, size_t depth) CORE_API(print_stack);
/* Appends FILE:LINE:COLUMN, or (MODULE+OFFSET) if the file is unknown. */
void print_place(struct text *out, const struct location *where);
/* Returns "VptrSanitizer", or "AddressSanitizer" with report_style=asan. */
const char *print_tool_name(void);
/* Returns the text that print_finding last printed, up to 64 KB. */
const char *print_transcript(void);
