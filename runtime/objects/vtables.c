/* objects/vtables.c: gives a row to each vptr that objects are seen to hold. */
#include "objects/vtables.h"
#include "objects/fits.h"
#include "objects/layout.h"
#include "os/modules.h"
#include "os/pages.h"
#include <elf.h>

#define NAME_BYTES (64 * MB)
#define MAX_OFFSET_TO_TOP ((int64_t)GB)

struct vtables vtables;

static size_t row_count;
static char *names;
static size_t names_used;

static const char *keep_name(struct slice name) {
  pages_reserve_once((void **)&names, NAME_BYTES, "class names");
  const size_t at = __atomic_fetch_add(&names_used, name.size + 1, __ATOMIC_RELAXED);
  if (at + name.size >= NAME_BYTES)
    return NULL;
  bytes_copy(names + at, name.data, name.size);
  return names + at;
}

static void resolve(struct row *row) {
  const uintptr_t vptr = row_vptr(row);
  const struct vptrsan_vtable *table = classes_find_vtable(vptr);
  row->definition = table ? offset_target(&table->definition) : NULL;
  /* A linker that folds identical data may leave two classes one vtable. */
  if (row->definition && row->definition->subobjects && row->builder && row->builder->subobjects &&
      vptrsan_class_subobjects(row->definition)->id != vptrsan_class_subobjects(row->builder)->id)
    row->definition = NULL;
  row->offset = (int32_t)-word_at(vptr - 2 * sizeof vptr);
  row->destructor_slot = -1;
  if (table && table->destructor >= 0)
    row->destructor_slot =
        (int32_t)(((uintptr_t)offset_target(&table->begin) + (size_t)table->destructor - vptr) /
                  sizeof vptr);
  if (!row_class(row))
    row->name = NULL;
  else if (!slice_is(layout_name(row_class(row)), row->name))
    row->name = keep_name(layout_name(row_class(row)));
  row->unloaded = 0;
  fits_forget(vptr); /* This row's builder has yet to be heard. */
  __atomic_store_n(&row->is_stale, false, __ATOMIC_RELEASE);
}

KEEPS_REGISTERS row_id vtables_add(uintptr_t key, const struct vptrsan_class *builder) {
  row_id made = 0;
  for (row_id *entry = &vtables.index[row_position(key)];; entry++) {
    row_id id = __atomic_load_n(entry, __ATOMIC_ACQUIRE);
    if (!id && !made) {
      if (row_count >= MAX_ROWS - 1 ||
          (made = __atomic_add_fetch(&row_count, 1, __ATOMIC_RELAXED)) >= MAX_ROWS)
        return 0;
      vtables.rows[made] = (struct row){.key = key, .builder = builder};
      resolve(&vtables.rows[made]);
    }
    if (!id &&
        __atomic_compare_exchange_n(entry, &id, made, false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE))
      return made;
    struct row *row = &vtables.rows[id];
    if (row->key != key)
      continue;
    /* A library that is loaded over and over reuses its rows. */
    if (row->is_stale) {
      row->builder = builder;
      resolve(row);
    }
    if (row->builder == builder)
      return id;
  }
}

static bool is_known(uintptr_t vptr) {
  for (const row_id *entry = &vtables.index[row_position(vptr)]; *entry; entry++)
    if (vtables.rows[*entry].key == vptr && !vtables.rows[*entry].is_stale)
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
  const struct vptrsan_vtable *table = classes_find_vtable(vptr);
  const uintptr_t type_info = word_at(vptr - sizeof vptr);
  if (table)
    text_add(out, "%.*s", SLICE_ARGS(layout_name(offset_target(&table->definition))));
  else if (could_be_type_info(type_info))
    add_demangled(out, slice_of((const char *)word_at(type_info + sizeof type_info)));
}

static void make_stale(row_id id) {
  struct row *row = &vtables.rows[id];
  row->is_stale = true;
  row->builder = row->definition = NULL;
  fits_forget(row_vptr(row));
}

void vtables_meet_module(uintptr_t begin, uintptr_t end) {
  for (row_id id = 1; id <= min_size(row_count, MAX_ROWS - 1); id++) {
    struct row *row = &vtables.rows[id];
    if (!row->is_stale && is_within(row_vptr(row), begin, end - begin))
      resolve(row);
  }
}

void vtables_forget_module(uintptr_t begin, uintptr_t end) {
  for (row_id id = 1; id <= min_size(row_count, MAX_ROWS - 1); id++) {
    const struct row *row = &vtables.rows[id];
    if (is_within(row_vptr(row), begin, end - begin) ||
        is_within((uintptr_t)row->builder, begin, end - begin))
      make_stale(id);
  }
}

void vtables_sweep(trace_id trace) {
  for (row_id id = 1; id <= min_size(row_count, MAX_ROWS - 1); id++) {
    struct row *row = &vtables.rows[id];
    struct module module;
    if (row->key && !row->unloaded && !modules_find(row_vptr(row) - 1, &module)) {
      make_stale(id);
      row->unloaded = trace;
    }
  }
}
