/* objects/vtables.c: keeps a vtable record for each vptr that objects are seen to hold. */
#include "objects/vtables.h"
#include "objects/disputes.h"
#include "objects/event_cache.h"
#include "objects/layout.h"
#include "objects/type_cache.h"
#include "objects/vtable_pages.h"
#include "os/modules.h"
#include "os/output.h"
#include "os/pages.h"
#include "shadow/instrumented.h"

#define MAX_OFFSET_TO_TOP ((int64_t)GB)

static_assert(MAX_VTABLES - 1 <= VTABLE_PAGES_MAX_ID, "every record can be listed");

struct vtables vtables;

static size_t vtable_count;

static void resolve(struct vtable_record *vtable) {
  const uintptr_t vptr = vtable_vptr(vtable);
  struct vtable_facts facts = classes_find_vtable(vptr);
  /* A linker that folds identical data may give two classes one vtable. The vtable's class record
   * then says nothing about this object. */
  if (facts.definition && facts.definition->subobjects && vtable->constructor_class &&
      vtable->constructor_class->subobjects &&
      vptrsan_class_subobjects(facts.definition)->id !=
          vptrsan_class_subobjects(vtable->constructor_class)->id)
    facts.definition = NULL;
  vtable->definition = facts.definition;
  vtable->destructor_slot = facts.destructor_slot;
  vtable->offset = (int32_t)-word_at(vptr - 2 * sizeof vptr);
  vtable->unloaded = 0;
  const struct vptrsan_class *c = vtable_class(vtable);
  vtable->marked_size = c ? (uint16_t)min_size(classes_marked_size(c), UINT16_MAX) : 0;
  vtable->is_disputed = !vtable->offset && disputes_concern(c);
  /* Drop the cached results for this vptr: they were not checked against this constructor's
   * class. */
  type_cache_drop(vptr);
  __atomic_store_n(&vtable->is_stale, false, __ATOMIC_RELEASE);
}

static vtable_id id_at(const vtable_id *entry) { return __atomic_load_n(entry, __ATOMIC_ACQUIRE); }

/* Returns the index entry of the matching vtable record that is not stale, or else the empty entry
 * that ends the search. `*found` receives the entry's contents. */
static vtable_id *find_entry(uintptr_t key, const struct vptrsan_class *constructor_class,
                             vtable_id *found) {
  vtable_id *entry = &vtables.index[vtable_position(key)];
  for (; (*found = id_at(entry)); entry++) {
    const struct vtable_record *vtable = &vtables.records[*found];
    if (vtable->key == key && !vtable_is_stale(vtable) && vtable_given(vtable) == constructor_class)
      break;
  }
  return entry;
}

static void set_constructor_class(struct vtable_record *vtable,
                                  const struct vptrsan_class *constructor_class) {
  __atomic_store_n(&vtable->given, constructor_class, __ATOMIC_RELAXED);
  vtable->constructor_class = classes_keep(constructor_class);
  vtable_pages_add((vtable_id)(vtable - vtables.records), vtable_vptr(vtable),
                   (uintptr_t)constructor_class);
  resolve(vtable);
}

static vtable_id add_vtable(uintptr_t key, const struct vptrsan_class *constructor_class) {
  vtable_id id;
  vtable_id *const end = find_entry(key, constructor_class, &id);
  if (id)
    return id;
  /* Reuse a stale record, so that loading one library over and over does not fill the table. */
  for (const vtable_id *entry = &vtables.index[vtable_position(key)]; entry < end; entry++)
    if (vtables.records[*entry].key == key && vtables.records[*entry].is_stale) {
      set_constructor_class(&vtables.records[*entry], constructor_class);
      return *entry;
    }
  if (vtable_count >= MAX_VTABLES - 1) {
    static bool has_told;
    output_unchecked(&has_told,
                     "over %d vtables are in use. The lifetimes and classes of objects "
                     "with further ones are not checked.",
                     MAX_VTABLES - 1);
    return 0;
  }
  id = (vtable_id)__atomic_add_fetch(&vtable_count, 1, __ATOMIC_RELAXED);
  vtables.records[id].key = key;
  set_constructor_class(&vtables.records[id], constructor_class);
  __atomic_store_n(end, id, __ATOMIC_RELEASE); /* Pairs with id_at and vtables_intern. */
  return id;
}

KEEPS_REGISTERS vtable_id vtables_add(uintptr_t key,
                                      const struct vptrsan_class *constructor_class) {
  vtable_id id;
  find_entry(key, constructor_class, &id);
  if (id)
    return id;
  bool is_outermost;
  instrumented_lock(&is_outermost);
  id = add_vtable(key, constructor_class);
  instrumented_unlock(is_outermost);
  return id;
}

static bool is_known(uintptr_t vptr) {
  for (const vtable_id *entry = &vtables.index[vtable_position(vptr)]; id_at(entry); entry++)
    if (vtables.records[*entry].key == vptr && !vtable_is_stale(&vtables.records[*entry]))
      return true;
  return false;
}

static bool could_be_type_info(uintptr_t address) {
  return address % sizeof address == 0 && modules_segment_flags(address) &&
         modules_segment_flags(address + sizeof address) &&
         modules_segment_flags(word_at(address)) &&
         modules_segment_flags(word_at(address + sizeof address));
}

bool vtables_has_header(uintptr_t vptr) {
  if (vptr % sizeof vptr || !modules_segment_flags(vptr - 2 * sizeof vptr) ||
      !modules_segment_flags(vptr - 1))
    return false;
  const int64_t offset_to_top = (int64_t)word_at(vptr - 2 * sizeof vptr);
  const uintptr_t type_info = word_at(vptr - sizeof vptr);
  return offset_to_top > -MAX_OFFSET_TO_TOP && offset_to_top < MAX_OFFSET_TO_TOP &&
         (!type_info || could_be_type_info(type_info));
}

bool vtables_is_valid_vptr(uintptr_t vptr) {
  if (vptr % sizeof vptr || !vptr)
    return false;
  if (is_known(vptr))
    return true;
  if (!vtables_has_header(vptr))
    return false;
  /* Without RTTI, any two small numbers look like a header, and so may the words before a C table.
   * So in that case, the first slot must also point to code. */
  return word_at(vptr - sizeof vptr) ||
         ((int64_t)word_at(vptr - 2 * sizeof vptr) <= 0 && pages_are_readable(vptr) &&
          modules_segment_flags(word_at(vptr)) & SEGMENT_EXECUTABLE);
}

/* Appends the plain form of a type_info's name. It understands enough for a class that is no
 * template, such as 3Foo, N2ns3FooE or St9exception, and appends other names as they are. */
static void add_demangled(struct text *out, struct slice mangled) {
  const size_t start = out->size;
  struct slice rest = mangled;
  slice_consume(&rest, "*");
  slice_consume(&rest, "N");
  if (slice_consume(&rest, "St"))
    text_add(out, "std");
  while (rest.size && !slice_is(rest, "E")) {
    size_t digits = 0;
    uint64_t length;
    while (digits < rest.size && rest.data[digits] >= '0' && rest.data[digits] <= '9')
      digits++;
    if (!slice_to_number((struct slice){rest.data, digits}, 10, &length) ||
        length > rest.size - digits) {
      out->size = start;
      text_add(out, "%.*s", SLICE_ARGS(mangled));
      return;
    }
    const struct slice name = {rest.data + digits, length};
    if (!slice_is(name, "_GLOBAL__N_1"))
      text_add(out, "%s%.*s", out->size > start ? "::" : "", SLICE_ARGS(name));
    rest = (struct slice){name.data + length, rest.size - digits - length};
  }
}

bool vtables_is_mangled(const char *symbol) { return symbol[0] == '_' && symbol[1] == 'Z'; }

bool vtables_shares_scope(const char *symbol, struct slice class_name) {
  struct slice rest = slice_of(symbol), qualified = slice_next(&class_name, '<');
  const struct slice scope = slice_next(&qualified, ':');
  TEXT_ON_STACK(mangled, 128);
  if (!slice_consume(&rest, "_ZNK") && !slice_consume(&rest, "_ZN"))
    return false;
  text_add(&mangled, "%zu%.*s", scope.size, SLICE_ARGS(scope));
  return slice_consume(&rest, mangled.data);
}

void vtables_name(struct text *out, uintptr_t vptr) {
  if (!vtables_is_valid_vptr(vptr))
    return;
  const struct vptrsan_class *definition = classes_find_vtable(vptr).definition;
  const uintptr_t type_info = word_at(vptr - sizeof vptr);
  if (definition)
    text_add(out, "%.*s", SLICE_ARGS(layout_name(definition)));
  else if (could_be_type_info(type_info))
    add_demangled(out, slice_of((const char *)word_at(type_info + sizeof type_info)));
}

static void make_stale(struct vtable_record *vtable) {
  __atomic_store_n(&vtable->is_stale, true, __ATOMIC_RELAXED);
  type_cache_drop(vtable_vptr(vtable));
}

struct range {
  uintptr_t begin, size;
};

static void visit_module(vtable_pages_visitor *visit, struct range module) {
  bool is_outermost;
  instrumented_lock(&is_outermost);
  vtable_pages_visit(module.begin, module.size, visit, &module);
  event_cache_empty();
  instrumented_unlock(is_outermost);
}

static void resolve_if_in(vtable_id id, const void *context) {
  const struct range *module = context;
  struct vtable_record *vtable = &vtables.records[id];
  if (!vtable->is_stale && is_within(vtable_vptr(vtable), module->begin, module->size))
    resolve(vtable);
}

static void make_stale_if_in(vtable_id id, const void *context) {
  const struct range *module = context;
  struct vtable_record *vtable = &vtables.records[id];
  if (is_within(vtable_vptr(vtable), module->begin, module->size) ||
      is_within((uintptr_t)vtable->given, module->begin, module->size))
    make_stale(vtable);
}

static void note_unloading(vtable_id id, const void *trace) {
  make_stale(&vtables.records[id]);
  vtables.records[id].unloaded = *(const trace_id *)trace;
}

void vtables_meet_module(uintptr_t begin, uintptr_t end) {
  visit_module(resolve_if_in, (struct range){begin, end - begin});
}

void vtables_forget_module(uintptr_t begin, uintptr_t end) {
  visit_module(make_stale_if_in, (struct range){begin, end - begin});
}

void vtables_sweep(trace_id trace) {
  bool is_outermost;
  instrumented_lock(&is_outermost);
  vtable_pages_sweep(note_unloading, &trace);
  event_cache_empty();
  instrumented_unlock(is_outermost);
}
