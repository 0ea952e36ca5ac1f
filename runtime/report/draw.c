/* report/draw.c: draws an object's bases, vptrs and members at their addresses. */
#include "report/draw.h"
#include "objects/layout.h"

enum { CONTEXT_LINES = 6 };
#define MAX_SEARCH (64 * KB)

static uintptr_t start_of(uintptr_t vptr_at, uint64_t record) {
  return vptr_at - (uintptr_t)record_vtable_in_life(record)->offset;
}

static size_t size_of(uint64_t record) {
  const struct vptrsan_class *c = vtable_class(record_vtable_in_life(record));
  return max_size(c ? c->size : 0, sizeof(void *));
}

/* Returns the address of a vptr of the object that covers `address`, or 0. Unless `write` is 0, it
 * also finds an object whose vptr that event has overwritten. */
static uintptr_t find_object(const struct finding *f, uintptr_t address, trace_id write) {
  uintptr_t floor = address - min_size(address, MAX_SEARCH);
  if (address >= ADDRESS_LIMIT)
    return 0;
  if (f->place.kind != PLACE_UNKNOWN && (address >= f->place.begin || !write))
    floor = max_size(floor, f->place.begin);
  for (uintptr_t granule = round_down(address, GRANULE); granule >= max_size(floor, GRANULE);
       granule -= GRANULE) {
    const uint64_t record = registry_get(granule);
    const uintptr_t vptr_at = granule + vtable_misalignment(record_vtable(record));
    if (!record || !is_within(address, start_of(vptr_at, record), size_of(record)))
      continue;
    /* A record outlasts its object, so the memory must still agree with the record. */
    const uintptr_t vptr = pages_are_readable(vptr_at) ? word_at(vptr_at) : TOMBSTONE;
    if (vptr == TOMBSTONE || vptr == vtable_vptr(record_vtable(record)) ||
        granule == round_down(address, GRANULE) || (write && record_end(record) == write))
      return vptr_at;
  }
  return 0;
}

uintptr_t draw_find_object(const struct finding *f, uintptr_t address) {
  return find_object(f, address, 0);
}

static void draw_member(struct text *out, uintptr_t start, const struct vptrsan_class *c,
                        const struct vptrsan_member *member, bool is_marked) {
  text_add(out, "  %c 0x%zx  +%-4u ", is_marked ? '>' : ' ', start + member->offset,
           member->offset);
  const char *name = vptrsan_class_string(c, member->name);
  if (member->kind == VPTRSAN_MEMBER_FIELD)
    text_add(out, "%s (%s)", name, vptrsan_class_string(c, member->type));
  else if (member->kind == VPTRSAN_MEMBER_BASE)
    text_add(out, "base %s", name);
  else
    text_add(out, "vptr");
}

void draw_class(struct finding *f, uintptr_t start, const struct vptrsan_class *c, uintptr_t mark,
                size_t mark_size, const char *note) {
  size_t focus = 0, count = 0;
  FOR_EACH_MEMBER(member, c) {
    if (layout_is_part(member) && start + member->offset <= mark)
      focus = count;
    count += layout_is_part(member);
  }
  text_add(&f->words, "    %.*s, %u bytes\n", SLICE_ARGS(layout_name(c)), c->size);
  count = 0;
  FOR_EACH_MEMBER(member, c) {
    if (!layout_is_part(member))
      continue;
    const size_t index = count++, distance = index < focus ? focus - index : index - focus;
    if (distance == CONTEXT_LINES + 1)
      text_add(&f->words, "    ...\n");
    if (distance > CONTEXT_LINES)
      continue;
    const bool is_marked = member->kind != VPTRSAN_MEMBER_BASE &&
                           start + member->offset < mark + mark_size &&
                           mark < start + member->offset + member->size;
    draw_member(&f->words, start, c, member, is_marked);
    text_add(&f->words, "%s\n", is_marked ? note : "");
  }
  finding_add_text(f);
}

void draw_object(struct finding *f, uintptr_t vptr_at, uint64_t record, uintptr_t mark,
                 size_t mark_size) {
  const struct vptrsan_class *c = vtable_class(record_vtable_in_life(record));
  const char *note = f->kind == KIND_VPTR_CORRUPTED ? "  <- overwritten" : "  <- here";
  if (c && c->size)
    draw_class(f, start_of(vptr_at, record), c, mark, mark_size, note);
}

static bool is_zeroed(uintptr_t begin, size_t size) {
  for (uintptr_t at = begin; at < begin + size; at++)
    if (!pages_are_readable(at) || *(const char *)at)
      return false;
  return true;
}

/* Guesses whether a write that starts exactly at a vptr was one step of a loop over the member
 * before it, rather than aimed at the object. The only evidence is the bytes that it left. */
static bool seems_to_run_on(const struct vptrsan_member *member, uintptr_t vptr_at) {
  enum { WIPE_EVIDENCE = 64 };
  const uint64_t record = registry_get(vptr_at);
  const bool is_array = member->flags & VPTRSAN_MEMBER_IS_ARRAY;
  const bool breaks_off =
      is_zeroed(vptr_at - sizeof vptr_at, sizeof vptr_at) && !is_zeroed(vptr_at, 1);
  const bool is_wiped =
      is_zeroed(start_of(vptr_at, record), min_size(size_of(record), WIPE_EVIDENCE));
  return is_array && !breaks_off && !is_wiped;
}

void draw_overflow_source(struct finding *f, uintptr_t vptr_at, uint64_t record) {
  const struct trace *write = record & RECORD_ENDED ? depot_get(record_end(record)) : NULL;
  if (!write || write->event != EVENT_OVERWRITE)
    return;
  /* One write may have run over several objects. Its tag is the distance from its start to the
   * first one's vptr, so find that object. */
  uintptr_t first = vptr_at, before;
  while ((before = find_object(f, first - 1, record_end(record))) && before < first &&
         registry_get(before) & RECORD_ENDED &&
         record_end(registry_get(before)) == record_end(record))
    first = before;
  if (!before)
    return;
  const uint64_t neighbour = registry_get(before);
  const struct vptrsan_class *c = vtable_class(record_vtable(neighbour));
  const uintptr_t start = start_of(before, neighbour), origin = first - max_size(write->tag, 1);
  if (!c || !record_is_live(neighbour))
    return;
  const struct vptrsan_member *source = NULL;
  FOR_EACH_MEMBER(member, c) {
    if (member->kind == VPTRSAN_MEMBER_FIELD && start + member->offset <= origin)
      source = member;
  }
  if (!source || (!write->tag && !seems_to_run_on(source, first)))
    return;
  const bool is_same = start == start_of(vptr_at, record);
  text_add(&f->words, "The write %s from %s into ", write->tag ? "ran on" : "seems to have run on",
           vptrsan_class_string(c, source->name));
  text_add(&f->words,
           is_same            ? "another vptr of the same %.*s.\n"
           : first == vptr_at ? "the next %.*s's vptr.\n"
                              : "a later %.*s's vptr.\n",
           SLICE_ARGS(f->class_name));
  finding_add_text(f);
  if (!is_same)
    draw_class(f, start, c, start + source->offset, 1, "  <- from here");
}
