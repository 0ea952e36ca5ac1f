/* check/allocation.h: the slow paths behind malloc, free, new and delete. They decide whether a
 * call is valid, report it if it is not, and run the allocation hooks.
 *
 * Any thread may call in once the heap has started, and no lock is held during a report. `state`
 * gives the family of the calling function (malloc, new or new[]) and the alignment that it was
 * passed. `frame` is the frame of the runtime's entry point. */
#pragma once
#include "heap/block.h"

/* A block is filled with the pattern unless it has one of these flags. */
enum allocation_flags { ALLOCATE_ZEROED = 1, ALLOCATE_UNFILLED = 2 };
/* Allocates a block. If there is no memory, it reports that, or under allocator_may_return_null it
 * sets errno and returns null. */
void *check_allocate(size_t size, size_t alignment, block_state state, unsigned flags,
                     const struct frame_record *frame);
/* Reports that a request could not be met, and ends the process unless the report is suppressed. */
void check_report_out_of_memory(size_t size, const struct frame_record *frame);
/* Refuses a request with impossible arguments, and returns null. It reports the request, or under
 * allocator_may_return_null it sets errno to `error`. */
void *check_refuse(int error, const char *asan_kind, const char *sentence,
                   const struct frame_record *frame);
/* Returns the size of the live block that starts at `pointer`. If there is none, it reports the
 * call of `function` and returns 0. */
size_t check_size_of(const void *pointer, const char *function, const struct frame_record *frame);

/* Frees a block, or reports why it cannot. `pointer` is not null. `size` is the size that a sized
 * delete was given, or SIZE_MAX. */
void check_free(void *pointer, block_state state, size_t size, const struct frame_record *frame);

/* The next three functions are the steps of check_free, for realloc to copy the block in between.
 */

/* Finds the live block that starts at `pointer`. If there is none, it reports and returns false. */
MUST_USE bool check_find_freed_block(void *pointer, block_state state,
                                     const struct frame_record *frame, struct block *block);
/* Takes the right to free the block, and reports a mismatch with its allocation. If another call
 * has begun to free the block, it reports and returns false. */
MUST_USE bool check_claim_block(const struct block *block, block_state state, size_t size,
                                const struct frame_record *frame, trace_id *trace);
/* Frees a claimed block. `trace` is the one that check_claim_block gave. */
void check_finish_free(const struct block *block, trace_id trace);

/* Returns whether `pointer` came from the heap under -fvptrsan-bypass-pools, and not from the
 * class's own pool. A block that is already freed counts, so that a second delete is reported. */
bool check_is_bypassed_block(const void *pointer);
