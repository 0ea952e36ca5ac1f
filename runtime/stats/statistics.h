/* stats/statistics.h: counts allocations for print_stats, and summarises the live heap.
 *
 * Any thread may call in. The counters are atomic, and printing takes the report lock. A walk of
 * the heap does not stop other threads, so it may miss their newest blocks. */
#pragma once
#include "trace/depot.h"

/* Whether anything needs statistics_count to be called. */
extern bool statistics_are_kept;
/* Applies the options. Call it once, before the first allocation. */
void statistics_start(void);
/* Counts one allocation or one free. `allocation` is the stack that allocated the block. */
void statistics_count(trace_id allocation, size_t size, bool is_freed);
/* Prints the statistics and writes the heap profile, if the options ask for them. */
void statistics_finish(void);

/* These walk the heap, so that malloc need not keep count. They return the sum of the live blocks'
 * sizes, and the memory that the heap occupies. */
size_t statistics_live_bytes(void);
size_t statistics_heap_bytes(void);
/* Prints the stacks that allocated most of the live heap. It stops when they cover `top_percent` of
 * it, or after `max_stacks`. */
void statistics_print_stacks(size_t top_percent, size_t max_stacks);
