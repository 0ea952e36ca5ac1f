/* report/describe_member.c: words the use of a member that an object does not have. */
#include "report/describe_member.h"
#include "objects/layout.h"
#include "report/describe_place.h"
#include "report/draw.h"

/* Adds the start of the sentence, up to where the object is named. */
static void add_use(struct text *out, const struct member_verdict *verdict) {
  const struct vptrsan_path *path = verdict->use.path;
  const struct vptrsan_class *c = verdict->expected ? verdict->expected : verdict->actual;
  const uintptr_t start = verdict->expected ? verdict->expected_at : verdict->object;
  const struct vptrsan_member *field = layout_field_at(c, verdict->use.address - start);
  const char *verb = path->flags & VPTRSAN_PATH_WRITES ? "Write to" : "Read of";
  const char *callee = (const char *)(vptrsan_path_steps(path) + path->steps);
  if (verdict->state == MEMBER_DESTROYED_TWICE)
    text_add(out, "Destructor call on ");
  else if (path->flags & VPTRSAN_PATH_CALLS)
    text_add(out, callee[0] ? "Call to %s() on " : "Use of the vptr of %s", callee);
  else
    text_add(out, "%s %s in ", verb, field ? vptrsan_class_string(c, field->name) : "a member");
  /* A call may be on a member, and not on the object itself. */
  if (path->flags & VPTRSAN_PATH_CALLS && field && verdict->state != MEMBER_DESTROYED_TWICE &&
      (!verdict->names_whole || (verdict->step && verdict->step->size)) && !verdict->expected)
    text_add(out, "%s in ", vptrsan_class_string(c, field->name));
}

static void add_successor(struct text *out, const struct member_verdict *verdict) {
  if (verdict->was_alive)
    text_add(out, " whose slot was handed out again, with no destructor call in between.");
  text_add(out, " The slot now holds another object, ");
  finding_add_article(out, layout_name(verdict->successor_class));
  text_add(out, ".");
}

static void add_state(struct text *out, const struct member_verdict *verdict) {
  if (verdict->state == MEMBER_OF_OTHER_CLASS) {
    text_add(out, ", which is not ");
    finding_add_article(out, layout_name(verdict->expected));
    text_add(out, ".");
  } else if (verdict->state == MEMBER_OF_OTHER_LAYOUT) {
    text_add(out, " that was built from another definition of %.*s than this code was.",
             SLICE_ARGS(layout_name(verdict->expected)));
  } else if (verdict->was_member) {
    text_add(out, " that its owner's destructor has already destroyed. Members are destroyed in "
                  "the reverse order of their declaration.");
  } else if (!verdict->was_alive) {
    text_add(out, " that was %sdestroyed.",
             verdict->state == MEMBER_DESTROYED_TWICE ? "already " : "");
  }
  if (verdict->successor)
    add_successor(out, verdict);
}

static void add_cause(struct finding *f, const struct member_verdict *verdict) {
  if (verdict->state == MEMBER_OF_OTHER_LAYOUT) {
    text_add(&f->words, "This code's definition is on the left, and the object's on the right:\n");
    layout_print_difference(&f->words, verdict->expected, verdict->actual);
    finding_add_text(f);
  } else if (verdict->state == MEMBER_OF_OTHER_CLASS) {
    text_add(&f->words, "The pointer was cast down to %.*s",
             SLICE_ARGS(layout_name(verdict->expected)));
    finding_add_event(f, "cast", verdict->cause);
    const uint64_t record = registry_get(verdict->object);
    text_add(&f->words, "The object's destruction was begun");
    finding_add_event(f, "destroyed", record & RECORD_DYING ? record_end(record) : 0);
  } else {
    text_add(&f->words, "The object was destroyed");
    finding_add_event(f, "destroyed", verdict->cause);
  }
}

void describe_member(struct finding *f) {
  const struct member_verdict *verdict = f->fault->member;
  f->class_name = layout_name(verdict->actual);
  add_use(&f->words, verdict);
  finding_add_article(&f->words, f->class_name);
  add_state(&f->words, verdict);
  f->sentence = finding_take_words(f);

  add_cause(f, verdict);
  text_add(&f->words, "The object was constructed");
  finding_add_event(f, "constructed", verdict->constructed);
  text_add(&f->words, "The object that is there now was constructed");
  finding_add_event(f, "replaced", verdict->successor);
  if (verdict->successor && !verdict->constructed) {
    text_add(&f->words, "So many objects have been replaced since, that the old one's stacks are "
                        "lost. It may have been of another class.\n");
    finding_add_text(f);
  }
  describe_place(f, f->fault->address);
  if (verdict->state != MEMBER_OF_OTHER_LAYOUT &&
      !(verdict->actual->flags & VPTRSAN_CLASS_IS_STANDARD))
    draw_class(f, verdict->object, verdict->actual, f->fault->address, f->fault->size, "  <- here");
}
