/* stats/profile.c: samples the live heap by stack, and writes the samples in Massif's format.
 * Time is the number of bytes allocated and freed, so a profile is the same on every run. */
#include "stats/profile.h"
#include "base/options.h"
#include "base/sort.h"
#include "heap/lock.h"
#include "os/c_library.h"
#include "os/files.h"
#include "os/output.h"
#include "os/output_path.h"
#include "os/pages.h"
#include "os/process.h"
#include "report/fault.h"
#include "report/leaks.h"

enum { MAX_SNAPSHOTS = 100, STACKS_KEPT = 40, TREE_DEPTH = 16 };
#define OUTPUT_BYTES (256 * MB)

struct snapshot {
  size_t time, bytes, count;
  struct holder {
    trace_id stack;
    size_t bytes;
  } holders[STACKS_KEPT]; /* The stacks that hold the most bytes. */
};

/* heap_lock guards all the variables below. */
static struct profile {
  struct snapshot snapshots[MAX_SNAPSHOTS + 1], peak;
  size_t by_stack[TRACE_ID_MASK + 1];
} *profile;
static size_t snapshot_count, now, live_bytes, interval = 1;
static trace_id last_stack;
static char path_buffer[OPTION_PATH_MAX + 16];
static struct text path = {path_buffer, 0, sizeof path_buffer};
static bool is_forked;

void profile_start(void) {
  if (!options.heap_profile.text[0])
    return;
  output_path_prepare(&path, options.heap_profile.text, "heap_profile");
  profile = pages_reserve(sizeof *profile, "the heap profile");
  snapshot_count = 1;
}

void profile_in_forked_child(void) { is_forked = true; }

/* Adds the name of the output file. As in Massif, %p stands for the process's id. Without it, a
 * forked child appends its id, so that it never overwrites its parent's file. */
static void add_file_name(struct text *out) {
  struct slice folder = text_slice(&path);
  const struct slice name = slice_last(&folder, '/');
  const bool needs_id = is_forked && !slice_contains(name, "%p");
  text_add_raw(out, (struct slice){path.data, path.size - name.size});
  for (size_t i = 0; i < name.size; i++)
    if (name.data[i] == '%' && name.data[i + 1] == 'p') {
      text_add(out, "%ld", process_id());
      i++;
    } else {
      text_add(out, "%c", name.data[i]);
    }
  if (needs_id)
    text_add(out, ".%ld", process_id());
}

static void take_snapshot(struct snapshot *s) {
  ASSERT(lock_is_held(&heap_lock));
  s->time = now;
  s->bytes = live_bytes;
  s->count = 0;
  for (trace_id stack = 1; stack <= last_stack; stack++) {
    const size_t bytes = profile->by_stack[stack];
    if (!bytes || (s->count == STACKS_KEPT && bytes <= s->holders[STACKS_KEPT - 1].bytes))
      continue;
    size_t at = s->count < STACKS_KEPT ? s->count++ : STACKS_KEPT - 1;
    for (; at && s->holders[at - 1].bytes < bytes; at--)
      s->holders[at] = s->holders[at - 1];
    s->holders[at] = (struct holder){stack, bytes};
  }
}

/* Adds a snapshot. When the table is full, every other snapshot is dropped, and later ones are
 * taken half as often. */
static void sample(void) {
  if (snapshot_count >= MAX_SNAPSHOTS) {
    for (size_t i = 1; i < MAX_SNAPSHOTS / 2; i++)
      bytes_copy(&profile->snapshots[i], &profile->snapshots[2 * i], sizeof profile->peak);
    snapshot_count = MAX_SNAPSHOTS / 2;
    interval = max_size(2 * interval, now / MAX_SNAPSHOTS);
  }
  take_snapshot(&profile->snapshots[snapshot_count++]);
}

void profile_count(trace_id allocation, size_t size, bool is_freed) {
  if (!profile || !lock_acquire(&heap_lock))
    return;
  /* A peak is known only when the first free after it comes. One that is under 1% higher than the
   * last is not worth a new snapshot. */
  if (is_freed && live_bytes > profile->peak.bytes + profile->peak.bytes / 100)
    take_snapshot(&profile->peak);
  const size_t change = is_freed ? -min_size(size, profile->by_stack[allocation]) : size;
  profile->by_stack[allocation] += change;
  live_bytes += change;
  now += size;
  last_stack = allocation > last_stack ? allocation : last_stack;
  if (now - profile->snapshots[snapshot_count - 1].time >= interval)
    sample();
  lock_release(&heap_lock);
}

static uintptr_t frame_at(const struct holder *holder, size_t depth) {
  const struct trace *trace = depot_get(holder->stack);
  return depth < trace->depth && depth < TREE_DEPTH ? trace->frames[depth] : 0;
}

static bool comes_before(const void *a, const void *b) {
  size_t depth = 0;
  while (frame_at(a, depth) && frame_at(a, depth) == frame_at(b, depth))
    depth++;
  return frame_at(a, depth) < frame_at(b, depth);
}

/* A node of Massif's tree: a range of holders whose stacks start with the same frames. */
struct branch {
  const struct holder *begin, *end;
  size_t bytes;
};

static bool is_heavier(const void *a, const void *b) {
  return ((const struct branch *)a)->bytes > ((const struct branch *)b)->bytes;
}

static void write_tree(struct text *out, struct branch node, size_t depth) {
  struct branch branches[STACKS_KEPT];
  size_t count = 0, rest = node.bytes;
  for (const struct holder *at = node.begin; at < node.end; at++) {
    if (!frame_at(at, depth))
      continue;
    if (!count || frame_at(at, depth) != frame_at(at - 1, depth))
      branches[count++] = (struct branch){at, at, 0};
    branches[count - 1].end++;
    branches[count - 1].bytes += at->bytes;
    rest -= at->bytes;
  }
  sort(branches, count, sizeof branches[0], is_heavier);
  const bool has_rest = rest && (count || !depth);
  text_add(out, "%*sn%zu: %zu ", (int)depth, "", count + has_rest, node.bytes);
  if (depth) {
    text_add(out, "0x%zx: ", frame_at(node.begin, depth - 1) - 1);
    report_add_frame(out, frame_at(node.begin, depth - 1));
  } else {
    text_add(out, "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.");
  }
  text_add(out, "\n");
  for (size_t i = 0; i < count; i++)
    write_tree(out, branches[i], depth + 1);
  if (has_rest)
    text_add(out, "%*sn0: %zu in 1 place, below massif's threshold (0.00%%)\n", (int)depth + 1, "",
             rest);
}

static void write_snapshot(struct text *out, size_t number, struct snapshot *s) {
  text_add(out,
           "#-----------\nsnapshot=%zu\n#-----------\ntime=%zu\nmem_heap_B=%zu\nmem_heap_extra_B="
           "0\nmem_stacks_B=0\nheap_tree=%s\n",
           number, s->time, s->bytes,
           !s->bytes             ? "empty"
           : s == &profile->peak ? "peak"
                                 : "detailed");
  sort(s->holders, s->count, sizeof s->holders[0], comes_before);
  if (s->bytes)
    write_tree(out, (struct branch){s->holders, s->holders + s->count, s->bytes}, 0);
}

static void write_profile(void *unused) {
  (void)unused;
  struct text out = {pages_reserve(OUTPUT_BYTES, "the heap profile"), 0, OUTPUT_BYTES};
  text_add(&out, "desc: vptrsan heap_profile\ncmd: %s\ntime_unit: B\n", c_library_program_name());
  take_snapshot(live_bytes > profile->peak.bytes ? &profile->peak
                                                 : &profile->snapshots[snapshot_count++]);
  size_t number = 0;
  bool has_peak = !profile->peak.bytes;
  for (size_t i = 0; i <= snapshot_count; i++) {
    if (!has_peak && (i == snapshot_count || profile->snapshots[i].time > profile->peak.time)) {
      write_snapshot(&out, number++, &profile->peak);
      has_peak = true;
    }
    if (i < snapshot_count)
      write_snapshot(&out, number++, &profile->snapshots[i]);
  }
  TEXT_ON_STACK(file, 2 * OPTION_PATH_MAX);
  add_file_name(&file);
  files_truncate(file.data);
  if (!files_append(file.data, text_slice(&out)))
    output_notice("cannot write heap_profile=%s", file.data);
  pages_unreserve(out.data, OUTPUT_BYTES);
}

static void write_with_lock(void *unused) {
  /* A fatal signal may have interrupted this thread's own count, which then stays incomplete. */
  const bool is_outermost = lock_acquire(&heap_lock);
  write_profile(unused);
  if (is_outermost)
    lock_release(&heap_lock);
}

void profile_write(void) { report_exclusively(write_with_lock, NULL); }
