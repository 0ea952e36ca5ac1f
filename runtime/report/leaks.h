/* report/leaks.h: reports the blocks that nothing points to. The first two functions take the
 * report lock themselves. */
#pragma once
#include "trace/depot.h"

/* A leak is the group of leaked blocks that one stack allocated. */
struct leak {
  trace_id allocation;
  bool is_indirect; /* Other leaked blocks point to these. */
  bool is_suppressed;
  size_t bytes, blocks;
  uintptr_t sample; /* An address in one of the blocks that may hold a vptr, or 0. */
};

/* Matches each leak against the suppressions and sets its `is_suppressed`. Returns whether any
 * matched. */
bool report_suppress_leaks(struct leak *leaks, size_t count) CORE_API(report_suppress_leaks);
void report_leaks(struct leak *leaks, size_t count) CORE_API(report_leaks);

/* A leak suppression may name the allocation function, such as malloc, which recorded stacks leave
 * out. The first function returns true if one does. Each allocation must then call the second, from
 * within the allocation function. */
bool report_start_noting_allocators(void) CORE_API(report_start_noting_allocators);
void report_note_allocator(trace_id allocation) CORE_API(report_note_allocator);

/* Appends the name of the class of a leak's blocks, if it is known. The caller holds the report
 * lock. */
void report_add_leak_class(struct text *out, const struct leak *leak)
    CORE_API(report_add_leak_class);
/* Appends the name of the class whose vptr is at `vptr_at`. The caller holds the report lock. */
void report_add_class_name(struct text *out, uintptr_t vptr_at) CORE_API(report_add_class_name);
/* Appends a frame in Massif's form, "function (file:line)". The caller holds the report lock. */
void report_add_frame(struct text *out, uintptr_t return_address) CORE_API(report_add_frame);
