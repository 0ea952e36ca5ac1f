/* generations/slots.c: counts the objects that pools build at each address. */
#include "generations/slots.h"
#include "generations/pointers.h"
#include "members/paths.h"
#include "members/placements.h"
#include "members/unchecked_code.h"
#include "objects/classes.h"
#include "objects/layout.h"
#include "objects/registry.h"

/* The record of the latest object that starts in a granule. */
union record {
  uint64_t word;
  struct {
    uint64_t count : VPTRSAN_GENERATION_BITS; /* It is never 0 in a record that is in use. */
    uint64_t built : TRACE_ID_BITS;           /* The tag of this trace is the class's number. */
    uint64_t destroyed : TRACE_ID_BITS;
    uint64_t skew : VPTRSAN_SHADOW_SCALE; /* The object's offset in its granule. */
    uint64_t is_destroyed : 1;
  };
};

/* The generations of a slot that are excused, by how many objects have come after them. */
union excuse {
  uint64_t word;
  struct {
    uint16_t count; /* The excuse holds while the slot's record has this count. */
    uint16_t youngest, oldest;
  };
};

bool slots_are_in_use;
static word_table records, excuses;

/* The records of replaced objects, for reports. A new entry overwrites an old one. Its key is the
 * generation XOR the record, so that an entry which two threads have mixed matches nothing. */
enum { HISTORY_ENTRIES = 1 << 20, HISTORY_STRIDE = 40503 };
static struct history {
  uint64_t key, record;
} *history;

static uint64_t *word_of(vptrsan_generation generation) {
  return (uint64_t *)(generation >> VPTRSAN_GENERATION_BITS);
}

static vptrsan_generation generation_of(const uint64_t *word, union record record) {
  return (uintptr_t)word << VPTRSAN_GENERATION_BITS | record.count;
}

static union record record_at(const uint64_t *word) {
  return (union record){__atomic_load_n(word, __ATOMIC_RELAXED)};
}

static const struct vptrsan_class *class_of(union record record) {
  return record.built ? classes_numbered(depot_get(record.built)->tag) : NULL;
}

static struct history *history_of(vptrsan_generation generation) {
  pages_reserve_once((void **)&history, HISTORY_ENTRIES * sizeof *history, "replaced objects");
  const size_t slot = (uintptr_t)word_of(generation) / sizeof(union record);
  return &history[(slot + (size_t)(uint16_t)generation * HISTORY_STRIDE) % HISTORY_ENTRIES];
}

/* Two objects may be alive in one granule: side by side, or one inside the other. The second then
 * shares the generation of the first. */
static bool is_replaced_by(union record old, uintptr_t object, uint32_t class_number) {
  const struct vptrsan_class *before = old.is_destroyed ? NULL : class_of(old);
  const struct vptrsan_class *c = classes_numbered(class_number);
  return old.skew == object % GRANULE && (!before || before == c || before->size < c->size);
}

vptrsan_generation slots_begin(uintptr_t object, const struct vptrsan_class *c,
                               const struct frame_record *frame) {
  const uint32_t number = classes_number(c);
  if (!number)
    return 0;
  if (unlikely(!slots_are_in_use))
    slots_are_in_use = true;
  uint64_t *word = word_table_make(records, object);
  const union record old = record_at(word);
  union record record = {.count = old.count,
                         .built = depot_capture(frame, EVENT_PLACE, number),
                         .skew = object % GRANULE};
  if (!old.count) {
    record.count = 1;
  } else if (is_replaced_by(old, object, number)) {
    const vptrsan_generation ended = generation_of(word, old);
    *history_of(ended) = (struct history){ended ^ old.word, old.word};
    record.count = old.count % UINT16_MAX + 1;
  }
  __atomic_store_n(word, record.word, __ATOMIC_RELAXED);
  return generation_of(word, record);
}

/* Returns the start of the granule whose record is `word`, if `address` lies in the same region of
 * the table. Otherwise the result is far from `address`. */
static uintptr_t granule_of(const uint64_t *word, uintptr_t address) {
  return round_down(address, GRANULE) - (uintptr_t)word_table_find(records, address) +
         (uintptr_t)word;
}

void slots_end(struct member_use use, vptrsan_generation generation,
               const struct frame_record *frame) {
  uint64_t *word = generation ? word_of(generation) : word_table_find(records, use.address);
  union record record = word ? record_at(word) : (union record){0};
  const struct vptrsan_class *c = record.is_destroyed ? NULL : class_of(record);
  struct vptrsan_member part;
  if (!c || !paths_names_whole(c, vptrsan_path_steps(use.path),
                               use.address - granule_of(word, use.address) - record.skew, &part))
    return;
  record.is_destroyed = true;
  record.destroyed = depot_capture(frame, EVENT_OTHER, 0);
  __atomic_store_n(word, record.word, __ATOMIC_RELAXED);
}

static void excuse_ages(const uint64_t *word, uint16_t youngest, uint16_t oldest) {
  uint64_t *entry = word_table_make(excuses, (uintptr_t)word);
  union excuse old = {__atomic_load_n(entry, __ATOMIC_RELAXED)}, wider = {0};
  do {
    wider.count = record_at(word).count;
    wider.youngest = old.count == wider.count ? min_size(old.youngest, youngest) : youngest;
    wider.oldest = old.count == wider.count ? max_size(old.oldest, oldest) : oldest;
  } while (wider.word != old.word &&
           !__atomic_compare_exchange_n(entry, &old.word, wider.word, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
}

static uint16_t age_of(vptrsan_generation generation, union record present) {
  return (uint16_t)(present.count - generation);
}

void slots_excuse(vptrsan_generation generation) {
  const uint16_t age = age_of(generation, record_at(word_of(generation)));
  excuse_ages(word_of(generation), age, age);
}

static bool is_excused(vptrsan_generation generation, union record present) {
  const union excuse excuse = {word_table_get(excuses, (uintptr_t)word_of(generation))};
  const uint16_t age = age_of(generation, present);
  return excuse.count == present.count && excuse.youngest <= age && age <= excuse.oldest;
}

void slots_note_copy(uintptr_t to, size_t size) {
  for (uintptr_t at = round_down(to, GRANULE);
       size > SLOTS_LONGEST_IGNORED_COPY && at < to + size;) {
    const size_t span = min_size(to + size - at, REGION_BYTES - at % REGION_BYTES);
    const uint8_t *first = (const uint8_t *)word_table_find(records, at);
    const uint8_t *found = first ? shadow_scan(first, span, UINT8_MAX) : NULL;
    if (!found) {
      at += span;
      continue;
    }
    at += round_down((size_t)(found - first), GRANULE);
    const uint64_t *word = word_table_find(records, at);
    const struct vptrsan_class *c = class_of(record_at(word));
    if (c && c->size < size && at + c->data_size <= to + size)
      excuse_ages(word, 0, UINT16_MAX);
    at += GRANULE;
  }
}

static bool has_vptr_at(const struct vptrsan_class *c, size_t offset) {
  FOR_EACH_MEMBER(member, c) {
    if (member->kind == VPTRSAN_MEMBER_VPTR && member->offset == offset)
      return true;
  }
  return false;
}

/* Returns whether a file that carries no generations has built an object of the old class again,
 * over a successor of another class. It may have done so through the stale pointer, which then
 * names that. */
static bool is_rebuilt_unseen(uintptr_t object, union record old,
                              const struct vptrsan_class *successor) {
  const struct vptrsan_class *c = class_of(old);
  if (c == successor)
    return false;
  if (has_vptr_at(c, 0)) {
    const uint64_t record = registry_get(object);
    const struct vptrsan_class *live =
        record_is_live(record) ? vtable_class(record_vtable(record)) : NULL;
    return live && vptrsan_class_subobjects(live)->id == vptrsan_class_subobjects(c)->id;
  }
  return old.is_destroyed &&
         placements_key(object, c->size) != placements_key(object, successor->size) &&
         placements_is_live(object, c->size);
}

struct member_verdict slots_classify(struct member_use use, vptrsan_generation generation) {
  const union record present = record_at(word_of(generation));
  struct member_verdict verdict = {.use = use, .successor_class = class_of(present)};
  if (!verdict.successor_class || present.count == (uint16_t)generation ||
      is_excused(generation, present))
    return verdict;
  const struct history entry = *history_of(generation);
  const bool is_known = (entry.key ^ entry.record) == generation;
  const union record old = is_known ? (union record){entry.record} : present;
  const struct vptrsan_class *c = class_of(old);
  verdict.object = granule_of(word_of(generation), use.address) + old.skew;
  /* Code that does not carry generations may have left this one beside some other pointer. */
  const size_t offset = use.address - verdict.object;
  if (!c || offset >= c->data_size)
    return verdict;
  verdict.step = use.path->steps ? vptrsan_path_steps(use.path) : NULL;
  struct vptrsan_member part;
  verdict.names_whole =
      verdict.step ? paths_names_whole(c, verdict.step, offset, &part) : has_vptr_at(c, offset);
  if (!verdict.names_whole && !(verdict.step && paths_is_nested(c, verdict.step, offset)))
    return verdict;
  if (is_rebuilt_unseen(verdict.object, old, verdict.successor_class) ||
      unchecked_code_may_build(c, true)) {
    slots_excuse(generation);
    return verdict;
  }
  const unsigned destructor_call = VPTRSAN_PATH_CALLS | VPTRSAN_PATH_DESTROYS;
  verdict.state = verdict.names_whole && (use.path->flags & destructor_call) == destructor_call
                      ? MEMBER_DESTROYED_TWICE
                      : MEMBER_DESTROYED;
  verdict.actual = c;
  verdict.successor = present.built;
  verdict.constructed = is_known ? old.built : 0;
  verdict.cause = is_known ? old.destroyed : 0;
  verdict.was_alive = is_known && !old.is_destroyed;
  return verdict;
}

void slots_forget(uintptr_t begin, size_t size) {
  if (!slots_are_in_use)
    return;
  for (const uintptr_t end = begin + size; begin < end; begin += size) {
    size = min_size(end - begin, REGION_BYTES - begin % REGION_BYTES);
    const uint64_t *first = word_table_find(records, begin);
    if (first)
      word_table_clear(excuses, (uintptr_t)first, size);
    word_table_clear(records, begin, size);
    word_table_clear(pointers_table, begin, size);
  }
}
