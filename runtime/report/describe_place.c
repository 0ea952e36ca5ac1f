/* report/describe_place.c: says which slot, block or variable an address belongs to. */
#include "report/describe_place.h"
#include "objects/pools.h"
#include "trace/symbolize.h"

static void add_position(struct text *out, uintptr_t address, const struct place *place) {
  const uintptr_t end = place->begin + place->size;
  const size_t distance = address < place->begin ? place->begin - address
                                                 : address - (address < end ? place->begin : end);
  text_add(out, "0x%zx is %zu byte%s %s ", address, distance, distance == 1 ? "" : "s",
           address < place->begin ? "before"
           : address < end        ? "inside"
                                  : "after");
}

/* Completes the pending words, which name the place, with its history. The end of its life comes
 * first, because that is the likelier cause. */
static void add_history(struct finding *f, const struct place *place, const char *end_verb) {
  const bool has_end = place->has_ended && place->ended;
  if (has_end) {
    text_add(&f->words, ", %s", end_verb);
    finding_add_event(f, end_verb, place->ended);
  } else if (!place->began) {
    text_add(&f->words, ".\n");
    return finding_add_text(f);
  }
  /* These are AddressSanitizer's words, at which crash triage tools stop collecting frames. */
  text_add(&f->words, has_end ? "It was previously allocated" : ", allocated");
  finding_add_event(f, "allocated", place->began);
  if (has_end && place->was_reused) {
    text_add(&f->words, "An earlier block had this address too, so these stacks may be a later "
                        "object's. A larger quarantine_size_mb delays such reuse.\n");
    finding_add_text(f);
  }
}

static void describe_local(struct finding *f, const struct place *place) {
  if (place->name[0])
    text_add(&f->words, "the %zu-byte local variable '%s'", place->size, place->name);
  else
    text_add(&f->words, "an unnamed %zu-byte local", place->size);
  const struct slice function = symbolize_function(place->function - 1);
  if (function.size)
    text_add(&f->words, " in the frame of %.*s", SLICE_ARGS(function));
  if (place->line)
    text_add(&f->words, ", declared at %s:%u", place->file, place->line);
  text_add(&f->words, ".\n");
  if (place->was_reused)
    text_add(&f->words, "That variable was the last at this address, but the pointer may be to an "
                        "earlier one. detect_stack_use_after_return=1 tells them apart.\n");
  finding_add_text(f);
}

static void describe(struct finding *f, uintptr_t address, const struct place *place) {
  add_position(&f->words, address, place);
  switch (place->kind) {
  case PLACE_HEAP:
    text_add(&f->words, "a %zu-byte block", place->size);
    return add_history(f, place, "freed");
  case PLACE_POOL_SLOT:
    text_add(&f->words, "a %zu-byte %s of pool \"%s\"", place->size,
             place->began ? "slot" : "range", place->name);
    return add_history(f, place, "released");
  case PLACE_POISONED:
    text_add(&f->words, "a %zu-byte range", place->size);
    return add_history(f, place, "poisoned");
  case PLACE_LOCAL:
    return describe_local(f, place);
  default:
    text_add(&f->words, "the %zu-byte %s.\n", place->size, place->name);
    return finding_add_text(f);
  }
}

struct slice describe_variable_name(const struct place *place) {
  struct slice name = slice_of(place->name);
  if (place->kind != PLACE_GLOBAL)
    return name;
  slice_next(&name, '\''); /* A global's description has the name in quotes. */
  return slice_next(&name, '\'');
}

void describe_place(struct finding *f, uintptr_t address) {
  const struct place container = f->place;
  struct place slot = {0};
  if (address >= ADDRESS_LIMIT)
    return;
  const bool is_contained = container.kind != PLACE_UNKNOWN;
  const bool is_usable = !is_contained || (!container.has_ended &&
                                           is_within(address, container.begin, container.size));
  if (is_usable && pools_locate(address, &slot))
    describe(f, address, &slot);
  if (is_contained)
    describe(f, address, &container);
}
