/* tool/structs.c: compares the structs without a vptr that the files' functions take. */
#include "tool/structs.h"

#include "common/memory.h"
#include <stdlib.h>
#include <string.h>

/* Returns the array with room for one more element. Its capacity is always a power of two. */
static void *with_room(void *array, size_t count, size_t size) {
  return count & (count - 1) ? array
                             : memory_require(reallocarray(array, count ? 2 * count : 1, size));
}

bool structs_add_uses(struct structs *all, const char *bytes, size_t size, const char *origin,
                      size_t module) {
  for (size_t length; size; bytes += length, size -= length) {
    struct vptrsan_shared_struct header;
    if (size < sizeof header)
      return false;
    memcpy(&header, bytes, sizeof header);
    length = sizeof header + header.takers * sizeof(vptrsan_taker);
    if (length > size)
      return false;
    all->uses = with_room(all->uses, all->use_count, sizeof *all->uses);
    all->uses[all->use_count++] =
        (struct struct_use){memcpy(memory_require(malloc(length)), bytes, length),
                            memory_require(strdup(origin)), module};
  }
  return true;
}

void structs_add_layout(struct structs *all, struct vptrsan_class *record) {
  all->layouts =
      (struct vptrsan_class **)with_room((void *)all->layouts, all->layout_count, sizeof(void *));
  all->layouts[all->layout_count++] = record;
}

void structs_add_symbol(struct structs *all, const char *name) {
  const size_t length = strcspn(name, "@"); /* A symbol's version is no part of its name. */
  all->symbols = with_room(all->symbols, all->symbol_count, sizeof *all->symbols);
  all->symbols[all->symbol_count++] =
      (struct symbol){vptrsan_taker_hash(name, length), memory_require(strndup(name, length))};
}

static int compare_uses(const void *left, const void *right) {
  const struct struct_use *a = left, *b = right;
  if (a->entry->name != b->entry->name)
    return a->entry->name < b->entry->name ? -1 : 1;
  return strcmp(a->origin, b->origin);
}

static int compare_layouts(const void *left, const void *right) {
  const struct vptrsan_class *a = *(struct vptrsan_class *const *)left,
                             *b = *(struct vptrsan_class *const *)right;
  return memcmp(vptrsan_class_subobjects(a), vptrsan_class_subobjects(b),
                sizeof(struct vptrsan_identity));
}

/* The layout is null if the file is damaged. */
static struct struct_user user_of(const struct structs *all, const struct struct_use *use) {
  const struct {
    struct vptrsan_class header;
    struct vptrsan_identity identity;
  } wanted = {.identity = use->entry->identity};
  const struct vptrsan_class *key = &wanted.header;
  struct vptrsan_class *const *found = all->layout_count
                                           ? (struct vptrsan_class *const *)bsearch(
                                                 (const void *)&key, (const void *)all->layouts,
                                                 all->layout_count, sizeof(void *), compare_layouts)
                                           : NULL;
  return (struct struct_user){use->entry, found ? *found : NULL};
}

/* Two binaries that are named together are taken to be loaded together. */
static bool are_linked(vptrsan_taker a, vptrsan_taker b, void *is_one_module) {
  if (!*(bool *)is_one_module &&
      ((a | b) & VPTRSAN_TAKER_IS_HIDDEN || !((a | b) & VPTRSAN_TAKER_IS_DEFINED)))
    return false;
  return shared_structs_are_linked_statically(a, b);
}

static const char *name_of(const struct structs *all, vptrsan_taker hash) {
  for (size_t i = 0; i < all->symbol_count; i++)
    if (all->symbols[i].hash == hash)
      return all->symbols[i].name;
  return NULL;
}

static bool find_dispute(const struct structs *all, const struct struct_use *first,
                         const struct struct_use *end, struct struct_dispute *dispute) {
  for (const struct struct_use *a = first; a < end; a++)
    for (const struct struct_use *b = a + 1; b < end; b++) {
      if (shared_structs_are_identical(&a->entry->identity, &b->entry->identity))
        continue;
      const struct struct_user left = user_of(all, a), right = user_of(all, b);
      bool is_one_module = a->module == b->module;
      const vptrsan_taker function =
          left.layout && right.layout
              ? shared_structs_find_conflict(left, right, are_linked, &is_one_module)
              : 0;
      if (function) {
        *dispute = (struct struct_dispute){
            {left.layout, right.layout}, {a->origin, b->origin}, name_of(all, function)};
        return true;
      }
    }
  return false;
}

size_t structs_compare(struct structs *all, void (*report)(const struct struct_dispute *, void *),
                       void *context) {
  size_t compared = 0;
  if (!all->use_count || !all->layout_count)
    return 0;
  qsort(all->uses, all->use_count, sizeof *all->uses, compare_uses);
  qsort((void *)all->layouts, all->layout_count, sizeof(void *), compare_layouts);
  const struct struct_use *const last = all->uses + all->use_count;
  for (const struct struct_use *first = all->uses, *end; first < last; first = end, compared++) {
    for (end = first; end < last && end->entry->name == first->entry->name;)
      end++;
    struct struct_dispute dispute;
    if (find_dispute(all, first, end, &dispute))
      report(&dispute, context);
  }
  return compared;
}

void structs_free(struct structs *all) {
  for (size_t i = 0; i < all->use_count; i++) {
    free(all->uses[i].entry);
    free(all->uses[i].origin);
  }
  for (size_t i = 0; i < all->layout_count; i++)
    free(all->layouts[i]);
  for (size_t i = 0; i < all->symbol_count; i++)
    free(all->symbols[i].name);
  free(all->uses);
  free((void *)all->layouts);
  free(all->symbols);
  *all = (struct structs){0};
}
