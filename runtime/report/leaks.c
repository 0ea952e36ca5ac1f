/* report/leaks.c: reports the blocks that nothing points to. */
#include "report/leaks.h"
#include "base/options.h"
#include "objects/layout.h"
#include "report/json.h"
#include "report/print.h"
#include "report/suppressions.h"
#include "trace/unwind.h"

struct leak_list {
  struct leak *leaks;
  size_t count;
  bool any_is_suppressed;
};

/* For each allocation stack, this holds a return address inside the allocation function that was
 * called. It is null unless a suppression names such a function. */
static uintptr_t *allocators;

bool report_start_noting_allocators(void) {
  if (suppressions_name_an_allocator())
    allocators = pages_reserve((TRACE_ID_MASK + 1) * sizeof *allocators, "suppressions");
  return allocators;
}

/* Every function of the runtime keeps a frame pointer, so a walk from here reaches the allocation
 * function. Its caller is the first frame of the recorded stack. */
void report_note_allocator(trace_id allocation) {
  enum { MAX_OWN_FRAMES = 12 };
  if (!allocators || !allocation || __atomic_load_n(&allocators[allocation], __ATOMIC_RELAXED))
    return;
  const struct trace *trace = depot_get(allocation);
  uintptr_t frames[MAX_OWN_FRAMES];
  const size_t depth =
      trace->depth ? unwind_by_frame_pointers(THIS_FRAME(), UINTPTR_MAX, frames, COUNT_OF(frames))
                   : 0;
  for (size_t i = 1; i < depth; i++)
    if (frames[i] == trace->frames[0])
      return __atomic_store_n(&allocators[allocation], frames[i - 1], __ATOMIC_RELAXED);
}

static struct slice allocator_of(trace_id allocation) {
  struct symbols s = {0};
  if (allocators && allocators[allocation])
    for (s = symbolize_if(true, allocators[allocation] - 1); symbolize_next(&s);) {
    }
  return s.location.function;
}

void report_add_class_name(struct text *out, uintptr_t vptr_at) {
  const struct vtable_record *vtable = record_vtable(registry_get(vptr_at));
  if (vtable_class(vtable) && vtable_vptr(vtable) == word_at(vptr_at))
    text_add(out, "%.*s", SLICE_ARGS(layout_name(vtable_class(vtable))));
  else
    vtables_name(out, word_at(vptr_at));
}

void report_add_frame(struct text *out, uintptr_t return_address) {
  struct symbols s = symbolize(return_address - 1);
  symbolize_next(&s);
  struct location *where = &s.location;
  text_add(out, "%.*s ", SLICE_ARGS(where->function.size ? where->function : slice_of("???")));
  const struct slice file = slice_last(&where->file, '/');
  if (where->line)
    text_add(out, "(%.*s:%lu)", SLICE_ARGS(file), where->line);
  else
    text_add(out, "(in %.*s)", SLICE_ARGS(where->module));
}

/* Returns the class of the object in a block that make_shared allocated. Such a block starts with a
 * control block, whose first template argument is that class. */
static struct slice without_control_block(struct slice name) {
  struct slice rest = name;
  if (!slice_consume(&rest, "std::_Sp_counted_ptr_inplace<") &&
      !slice_consume(&rest, "std::__1::__shared_ptr_emplace<"))
    return name;
  int depth = 0;
  for (size_t i = 0; i < rest.size; i++) {
    const char c = rest.data[i];
    if (c == ',' && !depth)
      return (struct slice){rest.data, i};
    depth += (c == '<' || c == '(') - (c == '>' || c == ')');
  }
  return name;
}

static struct finding *describe_leak(const struct leak *leak) {
  struct finding *f = finding_start();
  const struct trace *trace = depot_get(leak->allocation);
  f->kind = KIND_MEMORY_LEAK;
  if (trace) {
    f->depth = trace->depth;
    bytes_copy(f->frames, trace->frames, trace->depth * sizeof *trace->frames);
  }
  if (leak->sample)
    report_add_class_name(&f->words, leak->sample);
  f->class_name = without_control_block(finding_take_words(f));
  text_add(&f->words, "%s leak of %zu byte(s) in %zu object(s)%s%.*s",
           leak->is_indirect ? "Indirect" : "Direct", leak->bytes, leak->blocks,
           f->class_name.size ? " of class " : "", SLICE_ARGS(f->class_name));
  f->sentence = finding_take_words(f);
  return f;
}

void report_add_leak_class(struct text *out, const struct leak *leak) {
  text_add_raw(out, describe_leak(leak)->class_name);
}

static void print_leaks(void *context) {
  const struct leak_list *list = context;
  const bool is_asan = options.report_style == STYLE_ASAN;
  print_error_start(is_asan ? "LeakSanitizer" : print_tool_name());
  text_add(print_buffer(),
           is_asan ? "detected memory leaks" : "memory-leak: nothing points to these blocks");
  print_plain();
  text_add(print_buffer(), "\n\n");
  size_t bytes = 0, blocks = 0;
  for (const struct leak *leak = list->leaks; leak < list->leaks + list->count; leak++) {
    const struct finding *f = describe_leak(leak);
    print_text(f->sentence);
    text_add(print_buffer(), " allocated from:\n");
    print_stack(f->frames, f->depth);
    json_log(f, leak->bytes);
    bytes += leak->bytes;
    blocks += leak->blocks;
  }
  TEXT_ON_STACK(summary, 128);
  text_add(&summary, "SUMMARY: %s: %zu byte(s) leaked in %zu allocation(s).", print_tool_name(),
           bytes, blocks);
  print_summary(summary.data);
}

void report_leaks(struct leak *leaks, size_t count) {
  report_exclusively(print_leaks, &(struct leak_list){leaks, count, false});
}

static void match_leaks(void *context) {
  struct leak_list *list = context;
  for (struct leak *leak = list->leaks; leak < list->leaks + list->count; leak++) {
    struct finding *f = describe_leak(leak);
    f->allocator = allocator_of(leak->allocation);
    leak->is_suppressed = suppressions_match(f);
    list->any_is_suppressed |= leak->is_suppressed;
  }
}

bool report_suppress_leaks(struct leak *leaks, size_t count) {
  struct leak_list list = {leaks, count, false};
  report_exclusively(match_leaks, &list);
  return list.any_is_suppressed;
}
