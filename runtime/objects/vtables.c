/* objects/vtables.c: gives a row to each vptr that objects are seen to hold. */
#include "objects/vtables.h"
#include "objects/fits.h"
#include "objects/layout.h"
#include "os/modules.h"
#include "os/output.h"
#include "os/pages.h"
#include "shadow/instrumented.h"
#include <elf.h>

#define MAX_OFFSET_TO_TOP ((int64_t)GB)

struct vtables vtables;

static size_t row_count;

static void resolve(struct row *row) {
  const uintptr_t vptr = row_vptr(row);
  struct vtable_facts facts = classes_find_vtable(vptr);
  /* A linker that folds identical data may leave two classes one vtable. */
  if (facts.definition && facts.definition->subobjects && row->builder &&
      row->builder->subobjects &&
      vptrsan_class_subobjects(facts.definition)->id != vptrsan_class_subobjects(row->builder)->id)
    facts.definition = NULL;
  row->definition = facts.definition;
  row->destructor_slot = facts.destructor_slot;
  row->offset = (int32_t)-word_at(vptr - 2 * sizeof vptr);
  row->unloaded = 0;
  fits_forget(vptr); /* This row's builder has yet to be heard. */
  __atomic_store_n(&row->is_stale, false, __ATOMIC_RELEASE);
}

static row_id id_at(const row_id *entry) { return __atomic_load_n(entry, __ATOMIC_ACQUIRE); }

/* Returns the entry of the index for the current row, or else the empty one that ends the search.
 */
static row_id *find_entry(uintptr_t key, const struct vptrsan_class *builder, row_id *found) {
  row_id *entry = &vtables.index[row_position(key)];
  for (; (*found = id_at(entry)); entry++) {
    const struct row *row = &vtables.rows[*found];
    if (row->key == key && !row_is_stale(row) && row_given(row) == builder)
      break;
  }
  return entry;
}

static void give_builder(struct row *row, const struct vptrsan_class *builder) {
  __atomic_store_n(&row->given, builder, __ATOMIC_RELAXED);
  row->builder = classes_keep(builder);
  resolve(row);
}

static row_id add_row(uintptr_t key, const struct vptrsan_class *builder) {
  row_id id;
  row_id *const end = find_entry(key, builder, &id);
  if (id)
    return id;
  /* A library that is loaded over and over reuses its rows. */
  for (const row_id *entry = &vtables.index[row_position(key)]; entry < end; entry++)
    if (vtables.rows[*entry].key == key && vtables.rows[*entry].is_stale) {
      give_builder(&vtables.rows[*entry], builder);
      return *entry;
    }
  if (row_count >= MAX_ROWS - 1) {
    static bool has_told;
    output_unchecked(&has_told,
                     "over %d vtables are in use. The lifetimes and classes of objects "
                     "with further ones are not checked.",
                     MAX_ROWS - 1);
    return 0;
  }
  id = (row_id)__atomic_add_fetch(&row_count, 1, __ATOMIC_RELAXED);
  vtables.rows[id].key = key;
  give_builder(&vtables.rows[id], builder);
  row_id *entry = end;
  while (*entry) /* A signal handler may have added a row meanwhile. */
    entry++;
  __atomic_store_n(entry, id, __ATOMIC_RELEASE); /* Pairs with id_at and vtables_intern. */
  return id;
}

KEEPS_REGISTERS row_id vtables_add(uintptr_t key, const struct vptrsan_class *builder) {
  row_id id;
  find_entry(key, builder, &id);
  if (id)
    return id;
  bool is_outermost;
  instrumented_lock(&is_outermost);
  id = add_row(key, builder);
  instrumented_unlock(is_outermost);
  return id;
}

static bool is_known(uintptr_t vptr) {
  for (const row_id *entry = &vtables.index[row_position(vptr)]; id_at(entry); entry++)
    if (vtables.rows[*entry].key == vptr && !row_is_stale(&vtables.rows[*entry]))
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

bool vtables_is_genuine(uintptr_t vptr) {
  if (vptr % sizeof vptr || !vptr)
    return false;
  if (is_known(vptr))
    return true;
  if (!vtables_has_header(vptr))
    return false;
  /* Without RTTI, any two small numbers look like a header. So does what precedes a C table. */
  return word_at(vptr - sizeof vptr) ||
         ((int64_t)word_at(vptr - 2 * sizeof vptr) <= 0 && pages_are_readable(vptr) &&
          modules_segment_flags(word_at(vptr)) & PF_X);
}

/* Enough of the mangling for a class that is no template: 3Foo, N2ns3FooE, St9exception. */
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

void vtables_name(struct text *out, uintptr_t vptr) {
  if (!vtables_is_genuine(vptr))
    return;
  const struct vptrsan_class *definition = classes_find_vtable(vptr).definition;
  const uintptr_t type_info = word_at(vptr - sizeof vptr);
  if (definition)
    text_add(out, "%.*s", SLICE_ARGS(layout_name(definition)));
  else if (could_be_type_info(type_info))
    add_demangled(out, slice_of((const char *)word_at(type_info + sizeof type_info)));
}

static void make_stale(struct row *row) {
  __atomic_store_n(&row->is_stale, true, __ATOMIC_RELAXED);
  fits_forget(row_vptr(row));
}

struct change {
  uintptr_t begin, size; /* Of a module. */
  trace_id trace;
};

static void for_each_row(void (*visit)(struct row *, struct change), struct change change) {
  bool is_outermost;
  instrumented_lock(&is_outermost);
  for (size_t id = 1; id <= row_count; id++)
    visit(&vtables.rows[id], change);
  instrumented_unlock(is_outermost);
}

static void resolve_if_in(struct row *row, struct change module) {
  if (!row->is_stale && is_within(row_vptr(row), module.begin, module.size))
    resolve(row);
}

static void make_stale_if_in(struct row *row, struct change module) {
  if (is_within(row_vptr(row), module.begin, module.size) ||
      is_within((uintptr_t)row->given, module.begin, module.size))
    make_stale(row);
}

static void make_stale_if_gone(struct row *row, struct change change) {
  struct module module;
  if (row->key && !row->unloaded && !modules_find(row_vptr(row) - 1, &module)) {
    make_stale(row);
    row->unloaded = change.trace;
  }
}

void vtables_meet_module(uintptr_t begin, uintptr_t end) {
  for_each_row(resolve_if_in, (struct change){begin, end - begin, 0});
}

void vtables_forget_module(uintptr_t begin, uintptr_t end) {
  for_each_row(make_stale_if_in, (struct change){begin, end - begin, 0});
}

void vtables_sweep(trace_id trace) {
  for_each_row(make_stale_if_gone, (struct change){.trace = trace});
}
