/* report/leaks.h: reports the blocks that nothing points to. */
#pragma once
#include "trace/depot.h"

/* The leaked blocks that one stack allocated. */
struct leak {
  trace_id allocation;
  bool is_indirect; /* Other leaked blocks point to them. */
  bool is_suppressed;
  size_t bytes, blocks;
  uintptr_t sample; /* Where a vptr may be in one of them, or 0. */
};

/* Sets `is_suppressed`, and returns whether any is. */
bool report_suppress_leaks(struct leak *leaks, size_t count) CORE_API(report_suppress_leaks);
void report_leaks(struct leak *leaks, size_t count) CORE_API(report_leaks);

/* A leak rule may name the allocator, which recorded stacks leave out. If the first function
 * returns true, one does, and each allocation must then call the second from within the allocator.
 */
bool report_start_noting_allocators(void) CORE_API(report_start_noting_allocators);
void report_note_allocator(trace_id allocation) CORE_API(report_note_allocator);

/* For the heap's statistics, inside report_exclusively. */
void report_add_class_name(struct text *out, uintptr_t vptr_at) CORE_API(report_add_class_name);
/* As Massif has it: "function (file:line)". */
void report_add_frame(struct text *out, uintptr_t return_address) CORE_API(report_add_frame);
