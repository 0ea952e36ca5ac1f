/* report/repeats.c: tells a bug that has already been reported or suppressed from a new one. */
#include "report/repeats.h"
#include "os/output.h"
#include "report/finding.h"
#include "trace/symbolize.h"
#include "trace/unwind.h"

enum { SLOT_BITS = 15, SLOTS = 1 << SLOT_BITS, MAX_PROBES = 16 };

/* These are two sets of hashes. When a set is nearly full, a new key replaces an old one. */
static uint64_t settled[SLOTS], paths[SLOTS];

static uint64_t *slot_for(uint64_t *set, uint64_t key) {
  size_t at = key * HASH_MULTIPLIER >> (64 - SLOT_BITS);
  for (size_t probes = 0; probes < MAX_PROBES; probes++, at = (at + 1) % SLOTS) {
    const uint64_t found = __atomic_load_n(&set[at], __ATOMIC_RELAXED);
    if (!found || found == key)
      break;
  }
  return &set[at];
}

static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * HASH_MULTIPLIER;
  return hash ^ hash >> 32;
}

static uint64_t mix_text(uint64_t hash, struct slice text) {
  for (size_t i = 0; i < text.size; i++)
    hash = mix(hash, (uint8_t)text.data[i]);
  return hash;
}

/* A fault on an object has no kind until it is described, so the state in its verdict is used
 * instead. */
static uint64_t kind_of(const struct fault *fault) {
  return mix(UINT64_MAX,
             fault->verdict ? KIND_COUNT + (uint64_t)fault->verdict->state : fault->kind);
}

uint64_t repeats_key(const struct fault *fault) {
  uint64_t key =
      mix(mix(mix(kind_of(fault), fault->is_fatal), fault->place.began), fault->place.ended);
  const struct frame_record *frame = fault->frame;
  for (size_t left = FINDING_MAX_FRAMES; frame && left; left--, frame = unwind_step(frame))
    key = mix(key, frame->return_address);
  if (fault->conflict) /* All the conflicts of one module have the same stack. */
    key = mix(key, fault->address);
  if (fault->member)
    key = mix(key, fault->member->cause);
  return fault->verdict ? mix(key, fault->verdict->record) : key;
}

bool repeats_is_settled(uint64_t key) {
  return __atomic_load_n(slot_for(settled, key), __ATOMIC_RELAXED) == key;
}

void repeats_settle(uint64_t key) {
  __atomic_store_n(slot_for(settled, key), key, __ATOMIC_RELAXED);
}

/* Adds the next outer call. If its function is already in the path, the calls since then are a
 * recursion, and they are dropped instead. */
static void add_caller(struct call_path *path, struct call call) {
  size_t at = 0;
  while (at < path->count && path->calls[at].function != call.function)
    at++;
  if (at < path->count)
    path->count = at + 1;
  else if (at < REPEATS_MAX_CALLS)
    path->calls[path->count++] = call;
}

static uint64_t hash_of(const struct call_path *path) {
  uint64_t hash = path->kind;
  for (size_t i = 0; i < path->count; i++)
    hash = mix(hash, path->calls[i].place);
  return hash;
}

void repeats_find_path(struct call_path *path, const struct fault *fault, const uintptr_t *frames,
                       size_t depth) {
  path->kind = kind_of(fault);
  path->count = 0;
  for (size_t i = 0; i < depth; i++) {
    const uintptr_t function = unwind_function_of(frames[i]);
    add_caller(path, (struct call){function ? function : frames[i], frames[i]});
  }
}

bool repeats_knows_path(const struct call_path *path) {
  return *slot_for(paths, hash_of(path)) == hash_of(path);
}

static bool remember(const struct call_path *path) {
  static bool has_told;
  const uint64_t hash = hash_of(path);
  uint64_t *slot = slot_for(paths, hash);
  const uint64_t before = *slot;
  if (before && before != hash)
    output_unchecked(&has_told,
                     "the table of reported bugs is full, so some may be reported again.");
  *slot = hash;
  return before != hash;
}

bool repeats_add_path(const struct call_path *path) {
  struct call_path source = {.kind = ~path->kind};
  for (const struct call *call = path->calls; call < path->calls + path->count; call++)
    for (struct symbols s = symbolize(call->place - 1); symbolize_next(&s);) {
      const struct location *where = &s.location;
      const uint64_t function = mix_text(mix_text(UINT64_MAX, where->file), where->function);
      const uint64_t place = mix(mix(function, where->line), where->column);
      add_caller(&source, where->line ? (struct call){function, place} : *call);
    }
  remember(path);
  return remember(&source);
}

void repeats_forget_all(void) {
  bytes_fill(settled, 0, sizeof settled);
  bytes_fill(paths, 0, sizeof paths);
}
