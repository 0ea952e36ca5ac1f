/* report/describe_object.c: says what is wrong with an object, and which events led to that. */
#include "report/describe_object.h"
#include "base/options.h"
#include "objects/layout.h"
#include "report/describe_place.h"
#include "report/draw.h"
#include "trace/plugins.h"
#include "trace/symbolize.h"

static struct slice name_of(struct finding *f, const struct vtable_record *vtable) {
  if (vtable_class(vtable))
    return layout_name(vtable_class(vtable));
  vtables_name(&f->words, vtable_vptr(vtable));
  return finding_take_words(f);
}

/* Appends the start of the report's sentence, up to where the object is named. */
static void add_use(struct text *out, const struct vptrsan_site *site, bool destroys) {
  static const char *const uses[] = {
      [VPTRSAN_USE_CALL] = "Virtual call on ",
      [VPTRSAN_USE_MEMBER_POINTER] = "Call through a pointer to a virtual member on ",
      [VPTRSAN_USE_DYNAMIC_CAST] = "dynamic_cast of ",
      [VPTRSAN_USE_TYPEID] = "typeid of ",
      [VPTRSAN_USE_VIRTUAL_BASE] = "Access to a virtual base of ",
  };
  const struct vptrsan_class *expected = site ? site_expected(site) : NULL;
  const struct slice owner = expected ? layout_name(expected) : slice_of("");
  const enum vptrsan_use use = site ? site->use : VPTRSAN_USE_CALL;
  const bool deletes = use == VPTRSAN_USE_DELETE || use == VPTRSAN_USE_DELETE_EXACT;
  if (deletes && expected)
    text_add(out, "Delete, through a pointer to %.*s, of ", SLICE_ARGS(owner));
  else if (destroys && !expected)
    text_add(out, deletes ? "Delete of " : "Destructor call on ");
  else if (use == VPTRSAN_USE_DOWNCAST)
    text_add(out, "Downcast to %.*s of ", SLICE_ARGS(owner));
  else if (expected && use != VPTRSAN_USE_MEMBER_POINTER)
    text_add(out, "%s to %.*s::%s() on ", use == VPTRSAN_USE_CALL ? "Virtual call" : "Call",
             SLICE_ARGS(owner), (const char *)(site + 1));
  else
    text_add(out, "%s", use < COUNT_OF(uses) && uses[use] ? uses[use] : "Call on ");
}

static void add_storage_state(struct text *out, enum kind storage) {
  switch (storage) {
  case KIND_HEAP_USE_AFTER_FREE:
    return text_add(out, " in a block that was freed.");
  case KIND_STACK_USE_AFTER_RETURN:
    return text_add(out, " whose function has returned.");
  case KIND_STACK_USE_AFTER_SCOPE:
    return text_add(out, " whose scope has ended.");
  case KIND_POOL_USE_AFTER_RELEASE:
    return text_add(out, " in a slot that its pool has taken back.");
  case KIND_USE_AFTER_POISON:
    return text_add(out, " in poisoned memory.");
  default:
    return text_add(out, " that lies out of bounds.");
  }
}

static void diagnose_type_mismatch(struct finding *f) {
  const struct verdict *verdict = f->fault->verdict;
  const struct vptrsan_site *site = f->fault->site;
  if (verdict->match == MATCH_OTHER_VTABLE) {
    f->kind = KIND_LAYOUT_MISMATCH;
    return text_add(&f->words, " that was built from one definition of its class, but has the "
                               "vtable of another.");
  }
  const struct slice expected = layout_name(site_expected(site));
  f->kind = verdict->match == MATCH_OTHER_LAYOUT ? KIND_LAYOUT_MISMATCH : KIND_TYPE_CONFUSION;
  if (verdict->match == MATCH_OTHER_LAYOUT) {
    text_add(&f->words, " that was built from another definition of %.*s than this code was.",
             SLICE_ARGS(expected));
  } else if (verdict->match == MATCH_OTHER_OFFSET) {
    const int64_t error = record_vtable(verdict->record)->offset - verdict->nearest->offset -
                          (site->use == VPTRSAN_USE_DOWNCAST ? site->slot : 0);
    text_add(&f->words,
             ", through a pointer that is %ld bytes %s its %.*s: it is off by a base's offset, as "
             "after a cast through void*.",
             error < 0 ? -error : error, error < 0 ? "before" : "past", SLICE_ARGS(expected));
  } else if (site->use == VPTRSAN_USE_DELETE_EXACT) {
    text_add(&f->words,
             ". This runs only %.*s's destructor: it is not virtual, or this is delete[].",
             SLICE_ARGS(expected));
  } else {
    text_add(&f->words, ", which is not ");
    finding_add_article(&f->words, expected);
    text_add(&f->words, ".");
  }
}

/* Sets the finding's kind, and appends the end of its sentence. `storage` is what is wrong with the
 * object's memory. */
static void diagnose(struct finding *f, enum kind storage) {
  const struct verdict *verdict = f->fault->verdict;
  const bool is_freed = storage == KIND_HEAP_USE_AFTER_FREE;
  const bool is_dead =
      verdict->state == OBJECT_DESTROYED || (verdict->state == OBJECT_POISONED && is_freed);
  struct text *out = &f->words;
  if (is_dead && verdict->destroys) {
    f->kind = KIND_DOUBLE_DELETE;
    text_add(out, is_freed ? " that was already deleted." : " that was already destroyed.");
  } else if (is_dead) {
    f->kind = is_freed ? KIND_HEAP_USE_AFTER_FREE : KIND_USE_AFTER_DESTROY;
    text_add(out, is_freed ? " that was deleted." : " that was destroyed.");
  } else if (verdict->state == OBJECT_POISONED) {
    f->kind = storage;
    add_storage_state(out, storage);
  } else if (verdict->state == OBJECT_DYING) {
    f->kind = KIND_DOUBLE_DELETE;
    text_add(out, " whose destructor is already running.");
  } else if (verdict->state == OBJECT_UNLOADED) {
    f->kind = KIND_USE_AFTER_DESTROY;
    text_add(out, " whose class's library was unloaded.");
  } else if (verdict->state == OBJECT_OVERWRITTEN) {
    f->kind = KIND_VPTR_CORRUPTED;
    text_add(out, " whose vptr was overwritten.");
  } else if (verdict->state == OBJECT_ABSENT) {
    f->kind = KIND_NOT_AN_OBJECT;
    text_add(out, " that no constructor has built: where its vptr should be, there is 0x%zx.",
             verdict->vptr);
  } else {
    diagnose_type_mismatch(f);
  }
}

static void describe_overwrite(struct finding *f, uint64_t record, uintptr_t vptr) {
  text_add(&f->words, "The vptr was overwritten (vtable for %.*s -> ", SLICE_ARGS(f->class_name));
  if (vtables_is_valid_vptr(vptr)) {
    text_add(&f->words, "vtable for ");
    vtables_name(&f->words, vptr);
  } else {
    text_add(&f->words, "0x%zx", vptr);
  }
  text_add(&f->words, ")");
  if (record & RECORD_ENDED && record_end(record))
    return finding_add_event(f, "overwritten", record_end(record));
  text_add(&f->words, " by code whose stores are not checked.\n");
  finding_add_text(f);
}

static void describe_stray_call(struct finding *f, const struct vptrsan_class *theirs) {
  const struct vptrsan_site *site = f->fault->site;
  const struct slice wanted = layout_slot(site_expected(site), (uint64_t)site->slot);
  const struct slice reached = layout_slot(theirs, (uint64_t)site->slot);
  if (site->use == VPTRSAN_USE_DOWNCAST || !wanted.size || slice_equals(wanted, reached))
    return;
  text_add(&f->words, "The call of %.*s would go to ", SLICE_ARGS(wanted));
  if (reached.size)
    text_add(&f->words, "%.*s.\n", SLICE_ARGS(reached));
  else
    text_add(&f->words, "a slot that the other definition lacks.\n");
  finding_add_text(f);
}

static void describe_layouts(struct finding *f) {
  const struct verdict *verdict = f->fault->verdict;
  if (verdict->match == MATCH_OTHER_VTABLE) {
    const struct vtable_record *vtable = record_vtable(verdict->record);
    text_add(&f->words, "The object's definition is on the left, and the vtable's on the right:\n");
    layout_print_difference(&f->words, vtable->constructor_class, vtable->definition);
    return finding_add_text(f);
  }
  const struct vptrsan_class *theirs = classes_find(verdict->nearest);
  if (theirs)
    describe_stray_call(f, theirs);
  text_add(&f->words, "This code's definition is on the left, and the object's on the right:\n");
  layout_print_difference(&f->words, site_expected(f->fault->site),
                          theirs ? theirs : verdict->actual);
  finding_add_text(f);
}

static void describe_life(struct finding *f, uint64_t record, bool blames_previous) {
  const struct trace *end = depot_get(record_end(record));
  const bool is_destruction = end && end->event == EVENT_DESTROY;
  if (is_destruction && record & (RECORD_ENDED | RECORD_DYING)) {
    text_add(&f->words,
             record & RECORD_DYING ? "Its destruction was begun" : "The object was destroyed");
    finding_add_event(f, "destroyed", record_end(record));
  } else if (end && record_is_live(record) && blames_previous && end->event != EVENT_OVERWRITE &&
             end->event != EVENT_PARTIAL_COPY) {
    const struct slice previous =
        is_destruction ? name_of(f, &vtables.records[end->tag]) : slice_of("");
    text_add(&f->words, "This address held ");
    finding_add_article(&f->words, previous);
    text_add(&f->words, " before, which was %s", is_destruction ? "destroyed" : "released");
    finding_add_event(f, "previous", record_end(record));
  }
  text_add(&f->words, "The object was constructed");
  finding_add_event(f, "constructed", record_construction(record));
}

/* Finds the class of a deleted object that has no recorded construction. Uninstrumented destructors
 * leave a base's vptr behind, so the deleting destructor in the stack of the free is the better
 * source. */
static void name_deleted_object(struct finding *f) {
  const struct trace *freed = depot_get(f->place.ended);
  struct slice function =
      freed && freed->depth ? symbolize_function(freed->frames[0] - 1) : slice_of("");
  if (slice_contains(function, "::~") && slice_last(&function, '~').size && function.size > 2) {
    f->class_name = (struct slice){function.data, function.size - 2};
  } else if (!f->class_name.size) {
    vtables_name(&f->words, f->fault->verdict->vptr);
    f->class_name = finding_take_words(f);
  }
}

/* Describes a pointer that has missed the vptr of a live object, as when an array is indexed
 * through a pointer to a base. */
static void describe_near_miss(struct finding *f, uintptr_t vptr_at) {
  const uint64_t record = registry_get(vptr_at);
  if (!record_is_live(record))
    return;
  const struct vtable_record *vtable = record_vtable(record);
  f->class_name = name_of(f, vtable);
  text_add(&f->words, "The pointer is %zu bytes inside ",
           f->fault->address - vptr_at + (size_t)vtable->offset);
  finding_add_article(&f->words, f->class_name);
  text_add(&f->words, ", as when an array is indexed or deleted through a pointer to a base.\n");
  finding_add_text(f);
  describe_life(f, record, false);
}

void describe_object(struct finding *f) {
  const struct fault *fault = f->fault;
  const struct verdict *verdict = fault->verdict;
  const uint64_t record = verdict->state == OBJECT_ABSENT ? 0 : verdict->record;
  const enum kind storage = fault->kind;
  f->class_name = name_of(f, record_vtable_in_life(record));
  if (storage == KIND_HEAP_USE_AFTER_FREE && !record_construction(record))
    name_deleted_object(f);
  add_use(&f->words, fault->site, verdict->destroys);
  finding_add_article(&f->words, f->class_name);
  diagnose(f, storage == KIND_NONE ? KIND_USE_AFTER_POISON : storage);
  f->sentence = finding_take_words(f);

  if (verdict->state == OBJECT_OVERWRITTEN)
    describe_overwrite(f, record, verdict->vptr);
  if (verdict->state == OBJECT_DESTROYED && record_was_overwritten(record)) {
    text_add(&f->words, "A destroyed object was copied over this one");
    finding_add_event(f, "overwritten", record_end(record));
  }
  if (f->kind == KIND_LAYOUT_MISMATCH)
    describe_layouts(f);
  if (verdict->state == OBJECT_UNLOADED) {
    text_add(&f->words, "The library was unloaded");
    finding_add_event(f, "unloaded", record_vtable(record)->unloaded);
  }
  describe_life(f, record, f->kind == KIND_TYPE_CONFUSION);
  const uintptr_t drawn = record ? fault->address : draw_find_object(f, fault->address);
  if (drawn && f->kind == KIND_NOT_AN_OBJECT)
    describe_near_miss(f, drawn);
  describe_place(f, fault->address);

  if (verdict->state == OBJECT_OVERWRITTEN)
    draw_overflow_source(f, fault->address, record);
  if (drawn && f->kind != KIND_LAYOUT_MISMATCH) {
    const uint64_t drawn_record = record ? record : registry_get(drawn);
    draw_object(f, drawn, drawn_record, fault->address, sizeof(void *));
  }
}

/* Adds the history and the picture of the object that covers `address`, if there is one. */
static void describe_covering_object(struct finding *f, uintptr_t address, size_t size) {
  const uintptr_t object = draw_find_object(f, address);
  const uint64_t record = object ? registry_get(object) : 0;
  if (record) {
    f->class_name = name_of(f, record_vtable_in_life(record));
    describe_life(f, record, false);
  }
  describe_place(f, address);
  if (record)
    draw_object(f, object, record, address, size);
}

void describe_bad_access(struct finding *f) {
  const struct fault *fault = f->fault;
  static const char *const what[KIND_COUNT] = {
      [KIND_HEAP_USE_AFTER_FREE] = "to a heap block that was freed",
      [KIND_HEAP_BUFFER_OVERFLOW] = "outside a heap block",
      [KIND_STACK_BUFFER_OVERFLOW] = "outside a local variable",
      [KIND_GLOBAL_BUFFER_OVERFLOW] = "outside a global variable",
      [KIND_INTRA_OBJECT_OVERFLOW] = "outside a member array",
      [KIND_CONTAINER_OVERFLOW] = "to a part of a container that holds no element",
      [KIND_INITIALIZATION_ORDER] = "to a global variable whose initializer has not run yet",
      [KIND_STACK_USE_AFTER_RETURN] = "to a local variable whose function has returned",
      [KIND_STACK_USE_AFTER_SCOPE] = "to a local variable whose scope has ended",
      [KIND_POOL_USE_AFTER_RELEASE] =
          "to memory that its pool has not handed out, or has taken back",
      [KIND_USE_AFTER_POISON] = "to memory that the program has poisoned",
      [KIND_VPTR_CORRUPTED] = "to the vptr of a live object",
  };
  const bool is_cookie = f->kind == KIND_HEAP_BUFFER_OVERFLOW && heap_owns(fault->address) &&
                         *shadow_of(fault->address) == VPTRSAN_SHADOW_ARRAY_COOKIE;
  text_add(&f->words, "%s%s%s %s.",
           fault->is_write ? "Write access"
           : fault->size   ? "Read access"
                           : "Reference",
           fault->function ? " by " : "", fault->function,
           is_cookie ? "to the count that new[] keeps before an array" : what[f->kind]);
}

static void describe_unloaded(struct finding *f, const struct plugin *plugin) {
  const struct slice function = symbolize_function(f->fault->address);
  if (f->fault->is_call && function.size)
    text_add(&f->words, "Call to %.*s in", SLICE_ARGS(function));
  else
    text_add(&f->words, f->fault->is_call ? "Call into" : "Access to the memory of");
  text_add(&f->words, " %s, a library that was unloaded.", plugin->path);
  f->sentence = finding_take_words(f);
  text_add(&f->words, "The library was unloaded");
  finding_add_event(f, "unloaded", plugin->unloaded);
}

void describe_access(struct finding *f) {
  const struct fault *fault = f->fault;
  const struct plugin *plugin =
      f->kind == KIND_SEGV && !modules_hold(fault->address) ? plugins_find(fault->address) : NULL;
  if (plugin)
    return describe_unloaded(f, plugin);
  if (fault->sentence)
    text_add(&f->words, "%s", fault->sentence);
  else
    describe_bad_access(f);
  if (f->kind == KIND_INITIALIZATION_ORDER && options.strict_init_order)
    text_add(&f->words, " With strict_init_order=1, that includes one that has run only because of "
                        "the order of the link.");
  f->sentence = finding_take_words(f);
  describe_covering_object(f, fault->address, max_size(fault->size, 1));
  if (f->kind == KIND_INITIALIZATION_ORDER)
    f->class_name = describe_variable_name(&f->place);
}

void describe_address(struct finding *f, uintptr_t address) {
  const uintptr_t object = draw_find_object(f, address);
  const uint64_t record = object ? registry_get(object) : 0;
  if (record) {
    const struct slice name = name_of(f, record_vtable_in_life(record));
    const bool is_overwritten = record_was_overwritten(record) && word_at(object) != TOMBSTONE;
    text_add(&f->words, "0x%zx is in ", address);
    finding_add_article(&f->words, name);
    text_add(&f->words, " that %s.\n",
             record_is_live(record) ? "is alive"
             : is_overwritten       ? "is damaged"
                                    : "has ended");
    finding_add_text(f);
    f->class_name = name;
    if (is_overwritten)
      describe_overwrite(f, record, word_at(object));
  }
  describe_covering_object(f, address, 1);
  if (!f->section_count) {
    text_add(&f->words, "Nothing is known of 0x%zx.\n", address);
    finding_add_text(f);
  }
}
