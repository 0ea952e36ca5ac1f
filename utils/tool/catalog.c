/* tool/catalog.c: keeps class definitions, grouped by class. */
#include "tool/catalog.h"

#include "common/memory.h"
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void catalog_add(struct catalog *catalog, struct vptrsan_class *record, const char *origin) {
  if (record->subobjects == 0) {
    catalog->without_layout++;
    free(record);
    return;
  }
  if (catalog->count == catalog->capacity) {
    catalog->capacity = 2 * catalog->capacity + 64;
    catalog->definitions = memory_require(
        reallocarray(catalog->definitions, catalog->capacity, sizeof *catalog->definitions));
  }
  catalog->definitions[catalog->count] = (struct definition){
      .record = record,
      .origin = memory_require(strdup(origin)),
      .ordinal = catalog->count,
  };
  catalog->count++;
}

static const struct vptrsan_identity *identity(const struct definition *definition) {
  return vptrsan_class_subobjects(definition->record);
}

static int compare(const void *left, const void *right) {
  const struct definition *a = left, *b = right;
  if (identity(a)->id != identity(b)->id)
    return identity(a)->id < identity(b)->id ? -1 : 1;
  return (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

/* Whether `candidate` says nothing new after the first `count` definitions, which are sorted. */
static bool is_repeat(const struct catalog *catalog, size_t count,
                      const struct definition *candidate) {
  const struct vptrsan_identity *b = identity(candidate);
  while (count-- > 0) {
    const struct definition *kept = &catalog->definitions[count];
    const struct vptrsan_identity *a = identity(kept);
    if (a->id != b->id)
      break;
    if (a->shape == b->shape && a->names == b->names && a->order == b->order &&
        !((kept->record->flags ^ candidate->record->flags) & VPTRSAN_CLASS_IS_INTERNAL))
      return true;
  }
  return false;
}

static void release(struct definition *definition) {
  free(definition->record);
  free(definition->origin);
}

void catalog_group(struct catalog *catalog) {
  if (catalog->count == 0)
    return;
  qsort(catalog->definitions, catalog->count, sizeof *catalog->definitions, compare);
  size_t kept = 0;
  for (size_t i = 0; i < catalog->count; i++) {
    if (is_repeat(catalog, kept, &catalog->definitions[i]))
      release(&catalog->definitions[i]);
    else
      catalog->definitions[kept++] = catalog->definitions[i];
  }
  catalog->count = kept;
}

size_t catalog_group_end(const struct catalog *catalog, size_t first) {
  uint64_t id = identity(&catalog->definitions[first])->id;
  size_t end = first + 1;
  while (end < catalog->count && identity(&catalog->definitions[end])->id == id)
    end++;
  return end;
}

void catalog_free(struct catalog *catalog) {
  for (size_t i = 0; i < catalog->count; i++)
    release(&catalog->definitions[i]);
  free(catalog->definitions);
  structs_free(&catalog->plain);
  *catalog = (struct catalog){0};
}
