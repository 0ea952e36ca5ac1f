/* leak/search.c: finds the live blocks that nothing points to. */
#include "leak/search.h"
#include "base/options.h"
#include "base/sort.h"
#include "heap/heap.h"
#include "leak/roots.h"
#include "os/stop_threads.h"
#include "trace/live_calls.h"

enum { TRACES = TRACE_ID_MASK + 1, GROUP_SLOTS = 4 * TRACES };
#define MAX_BLOCKS ((size_t)1 << 32)

/* The scratch memory of a search. Most of it is never touched, and it is cleared afterwards. */
struct workspace {
  /* A hash table from an allocation stack to a position in `leaks`, plus 1. */
  uint32_t groups[GROUP_SLOTS];
  /* The marked blocks that have yet to be scanned. After marking, it lists the unmarked blocks. */
  uintptr_t pending[MAX_BLOCKS];
};
struct results {
  /* Indexed by allocation stack. It lasts between searches, because a rule that has matched a stack
   * always will. */
  bool is_suppressed[TRACES];
  struct leak leaks[2 * TRACES];
  _Alignas(16) char stack[MB];
};

/* Both structures lie at the end of the heap's metadata zone, because by the time of exit the
 * program may have left no room for a new mapping. */
#define WORKSPACE (LARGE_ZONE - 64 * GB)
static_assert(SLAB_METADATA + SLAB_ZONE_BYTES + GB <= WORKSPACE, "see block.h");
static_assert(sizeof(struct results) <= GB, "the workspace follows");
static struct workspace *const work = (struct workspace *)(WORKSPACE + GB);
static struct results *const results = (struct results *)WORKSPACE;
static size_t pending_count, leak_count;
static bool
    /* In a thorough search, a pointer may be unaligned or have a tag in its top bits. */
    is_thorough;
/* While the leaked blocks are being scanned, this is the current one. Otherwise it is 0. */
static uintptr_t scanned_block;

static bool points_into(uintptr_t pointer, const struct block *block) {
  const size_t offset = pointer - block->begin;
  /* For an empty array with a cookie, the program holds only the address after the cookie, which is
   * the end of the block. */
  return offset < max_size(block->size, 1) ||
         (offset == block->size && (*block->state & STATE_FAMILY) == FAMILY_NEW_ARRAY);
}

static void mark(const struct block *block) {
  *block->state |= STATE_MARKED;
  if (!scanned_block)
    work->pending[pending_count++] = block->begin;
}

ALWAYS_INLINE void follow(uintptr_t pointer) {
  struct block block;
  if (heap_owns(pointer) && heap_find(pointer, &block) && *block.state &&
      !(*block.state & STATE_MARKED) && points_into(pointer, &block) &&
      block.begin != scanned_block)
    mark(&block);
}

static void scan_words(uintptr_t begin, uintptr_t end) {
  if (is_thorough)
    for (uintptr_t at = begin; at + sizeof at <= end; at++)
      follow(word_at(at) % ADDRESS_LIMIT);
  else
    for (uintptr_t at = round_up(begin, sizeof at); at + sizeof at <= end; at += sizeof at)
      follow(word_at(at));
}

static void scan(uintptr_t begin, uintptr_t end) {
  for (uintptr_t at = begin; !options.use_poisoned && at < end; at = round_up(at + 1, GRANULE))
    if (shadow_is_programs_poison(*shadow_of(at))) {
      scan_words(begin, at);
      begin = round_up(at + 1, GRANULE);
    }
  scan_words(begin, end);
}

static struct block scan_block(uintptr_t begin) {
  struct block block;
  const bool is_found = heap_find(begin, &block);
  ASSERT(is_found);
  /* A whole page of a block may be untouched, or the program may have made it inaccessible. So only
   * the partial pages at the ends are read directly. */
  if (block.size >= 16 * PAGE_BYTES)
    resident_for_each(begin, begin + block.size, scan);
  else
    for (uintptr_t at = begin, next; at < begin + block.size; at = next) {
      next = min_size(round_up(at + 1, PAGE_BYTES), begin + block.size);
      if (next - at < PAGE_BYTES)
        scan(at, next);
      else
        resident_visit_page(at, next, scan);
    }
  return block;
}

static void mark_if_ignored(const struct block *block, void *context) {
  (void)context;
  if (!(*block->state & STATE_MARKED) &&
      (*block->state & STATE_IGNORED || results->is_suppressed[block->allocated]))
    mark(block);
}

static void list_if_unmarked(const struct block *block, void *context) {
  (void)context;
  if (!(*block->state & STATE_MARKED))
    work->pending[pending_count++] = block->begin;
}

static void unmark(const struct block *block, void *context) {
  (void)context;
  *block->state &= (block_state)~STATE_MARKED;
}

/* Hashes only the frames, so that blocks which different threads allocated from one stack form one
 * leak. */
static uint64_t hash_of_stack(trace_id id) {
  const struct trace *trace = depot_get(id);
  uint64_t hash = 1;
  for (size_t i = 0; trace && i < trace->depth; i++)
    hash = depot_hash_frame(hash, trace->frames[i]);
  return hash;
}

/* Returns the address in the block where a vptr would name its class, or 0. */
static uintptr_t sample_of(const struct block *block) {
  /* The first object of an array may follow a cookie. Any other vptr past the start belongs to a
   * member. */
  const bool is_array = (*block->state & STATE_FAMILY) == FAMILY_NEW_ARRAY;
  const uintptr_t live =
      registry_next_live(block->begin, block->begin + min_size(block->size, is_array ? 64 : 1));
  return live                                                             ? live
         : block->size >= sizeof live && pages_are_readable(block->begin) ? block->begin
                                                                          : 0;
}

static void add_leak(const struct block *block) {
  const bool is_indirect = *block->state & STATE_MARKED;
  const uint64_t hash = hash_of_stack(block->allocated);
  for (size_t at = (hash >> 40) + is_indirect;; at++) {
    uint32_t *group = &work->groups[at % GROUP_SLOTS];
    if (!*group) {
      results->leaks[leak_count] = (struct leak){
          .allocation = block->allocated, .is_indirect = is_indirect, .sample = sample_of(block)};
      *group = (uint32_t)++leak_count;
    }
    struct leak *leak = &results->leaks[*group - 1];
    if (leak->is_indirect == is_indirect &&
        (leak->allocation == block->allocated || hash_of_stack(leak->allocation) == hash)) {
      leak->bytes += block->size;
      leak->blocks++;
      return;
    }
  }
}

static bool comes_before(const void *a, const void *b) {
  const struct leak *first = a, *second = b;
  return first->is_indirect != second->is_indirect ? second->is_indirect
                                                   : first->bytes > second->bytes;
}

/* Marks every block that the roots lead to, and lists the others in `pending`. */
static const char *mark_reachable(const struct caller_state *caller) {
  pending_count = 0;
  scan((uintptr_t)caller, (uintptr_t)(caller + 1));
  const char *problem = roots_for_each(scan, caller->stack_pointer);
  if (is_thorough)
    roots_for_each_sealed_or_shared(scan);
  heap_for_each_live(mark_if_ignored, NULL);
  while (pending_count)
    scan_block(work->pending[--pending_count]);
  heap_for_each_live(list_if_unmarked, NULL);
  return problem;
}

/* Groups the unmarked blocks into leaks. A block that another leaked block points to gets marked
 * here, and is an indirect leak. */
static void gather_leaks(void) {
  for (size_t i = 0; i < pending_count; i++)
    scan_block(scanned_block = work->pending[i]);
  for (size_t i = 0; i < pending_count; i++) {
    struct block block;
    heap_find(work->pending[i], &block);
    add_leak(&block);
  }
  sort(results->leaks, leak_count, sizeof(struct leak), comes_before);
}

static void note_suppressed(const struct leak_search *search) {
  for (const struct leak *leak = search->leaks; leak < search->leaks + search->count; leak++)
    if (leak->is_suppressed)
      results->is_suppressed[leak->allocation] = true;
}

void *leak_stack_top(void) { return results->stack + sizeof results->stack; }

static void ignore(const struct block *block, void *context) {
  (void)context;
  *block->state |= STATE_IGNORED;
}

void leak_ignore_live_blocks(void) { heap_for_each_live(ignore, NULL); }

const char *leak_find(struct leak_search *search) {
  note_suppressed(search);
  leak_count = scanned_block = 0;
  const char *problem = search->is_snapshot ? NULL : stop_threads(search->frame);
  if (!problem) {
    struct caller_state caller = {.stack_pointer = (uintptr_t)(search->frame + 1)};
    live_calls_caller_of(search->entry_point, &caller);
    resident_start();
    is_thorough = false;
    problem = mark_reachable(&caller);
    /* Before anything is reported, a slower and more thorough search must confirm it. */
    if (!problem && pending_count) {
      heap_for_each_live(unmark, NULL);
      is_thorough = true;
      problem = mark_reachable(&caller);
    }
    if (!problem)
      gather_leaks();
    heap_for_each_live(unmark, NULL);
    resident_finish();
    if (!search->is_snapshot)
      stop_threads_resume();
  }
  if (leak_count || !search->is_final)
    pages_clear((uintptr_t)work, sizeof *work);
  search->leaks = results->leaks;
  search->count = leak_count;
  return problem;
}
