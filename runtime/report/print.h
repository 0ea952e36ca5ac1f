/* report/print.h: prints findings for people. The caller holds the report lock. */
#pragma once
#include "report/finding.h"
#include "trace/symbolize.h"

void print_finding(const struct finding *f);
void print_sections(const struct finding *f);

/* The pieces, for output of another shape. It is buffered until print_flush. */
struct text *print_buffer(void) CORE_API(print_buffer);
void print_flush(void) CORE_API(print_flush);
/* Drops what has not been flushed. */
void print_discard(void);
void print_error_start(const char *tool);
void print_plain(void);
void print_stack(const uintptr_t *frames, size_t depth) CORE_API(print_stack);
/* FILE:LINE:COLUMN, or (MODULE+OFFSET). */
void print_place(struct text *out, const struct location *where);
/* "VptrSanitizer", or what report_style puts for it. */
const char *print_tool_name(void);
/* What print_finding last printed, up to 64 KB. */
const char *print_transcript(void);
