/* entry/linux/entries.h: what the heap library's entry points need of each other. */
#pragma once
#include "heap/block.h"

/* allocate.c: the slow paths behind malloc, free, new and delete. */
enum allocation_flags { ALLOCATE_ZEROED = 1 };
void *check_allocate(size_t size, size_t alignment, block_state state, unsigned flags,
                     const struct frame_record *frame);
/* `size` is what the caller believes, or SIZE_MAX. */
void check_free(void *pointer, block_state state, size_t size, const struct frame_record *frame);
/* The three steps of a release. The first two return false after a report: if `pointer` is no live
 * block, and if another call has begun to free it. `*trace` passes from the second to the third. */
MUST_USE bool check_find_freed_block(void *pointer, block_state state,
                                     const struct frame_record *frame, struct block *block);
MUST_USE bool check_claim_block(const struct block *block, block_state state, size_t size,
                                const struct frame_record *frame, trace_id *trace);
void check_finish_free(const struct block *block, trace_id trace);
void check_report_out_of_memory(size_t size, const struct frame_record *frame);

/* statistics.c and profile.c */
extern bool statistics_are_kept;
void statistics_start(void);
void statistics_count(trace_id allocation, size_t size, bool is_freed);
void profile_in_forked_child(void);
void statistics_finish(void);
/* The stacks that hold most of the live heap. */
void statistics_print_stacks(size_t top_percent, size_t max_stacks);
void profile_start(void);
void profile_count(trace_id allocation, size_t size, bool is_freed);
void profile_write(void);

/* leak_check.c */
extern THREAD_LOCAL int leak_check_pauses;
/* A new block's state: one that is made during a pause is never a leak. */
ALWAYS_INLINE block_state leak_check_state(block_state state) {
  return state | (leak_check_pauses ? STATE_IGNORED : 0);
}
bool leak_check_at_exit(void);
void leak_check_before_fork(void);
void leak_check_in_forked_child(void);

/* new_delete.c, signals.c and thread.c */
void new_delete_start(void);
void signals_start(void);
void signals_in_new_process(void);
void thread_start_main(void);
/* Has this thread's cache and fake stack passed on when it ends. */
void thread_arrange_cleanup(void);
