/* tool/growth.c: compares two looks at a running program's heap. */
#include "tool/growth.h"

#include "common/memory.h"
#include "tool/log.h"
#include <stdlib.h>

/* Entries are the same if they have the same class, stack and kind of leak. */
static char *identify_entry(const json_t *entry) {
  char *identity = memory_format("%d %s", json_is_true(json_object_get(entry, "indirect")),
                                 log_text(entry, "class"));
  const json_t *frame;
  size_t i;
  json_array_foreach(json_object_get(entry, "stack"), i, frame) {
    char *longer = memory_format("%s %s", identity, log_text(frame, "pc"));
    free(identity);
    identity = longer;
  }
  return identity;
}

static void add_to(json_t *sum, const json_t *entry, const char *member) {
  json_integer_set(json_object_get(sum, member),
                   log_number(sum, member) + log_number(entry, member));
}

static void join_list(json_t *list) {
  json_t *known = memory_require(json_object());
  for (size_t i = 0; i < json_array_size(list);) {
    json_t *entry = json_array_get(list, i);
    char *identity = identify_entry(entry);
    json_t *first = json_object_get(known, identity);
    if (first) {
      add_to(first, entry, "bytes");
      add_to(first, entry, "blocks");
      add_to(first, entry, "objects");
      json_array_remove(list, i);
    } else {
      json_object_set(known, identity, entry);
      i++;
    }
    free(identity);
  }
  json_decref(known);
}

void growth_join_entries(json_t *look) {
  join_list(json_object_get(look, "classes"));
  join_list(json_object_get(look, "holders"));
  join_list(json_object_get(look, "leaks"));
}

static void add_difference(json_t *now, const json_t *before, const char *member) {
  char *name = memory_format("grown_%s", member);
  json_object_set_new(now, name,
                      json_integer(log_number(now, member) - log_number(before, member)));
  free(name);
}

static void compare_lists(const json_t *now, const json_t *before, const char *unit) {
  json_t *known = memory_require(json_object()), *entry;
  size_t i;
  json_array_foreach(before, i, entry) {
    char *identity = identify_entry(entry);
    json_object_set(known, identity, entry);
    free(identity);
  }
  json_array_foreach(now, i, entry) {
    char *identity = identify_entry(entry);
    add_difference(entry, json_object_get(known, identity), "bytes");
    add_difference(entry, json_object_get(known, identity), unit);
    free(identity);
  }
  json_decref(known);
}

void growth_add(json_t *look, const json_t *earlier) {
  add_difference(look, earlier, "bytes");
  add_difference(look, earlier, "blocks");
  add_difference(look, earlier, "leaked_bytes");
  add_difference(look, earlier, "leaked_blocks");
  compare_lists(json_object_get(look, "classes"), json_object_get(earlier, "classes"), "objects");
  compare_lists(json_object_get(look, "holders"), json_object_get(earlier, "holders"), "blocks");
  compare_lists(json_object_get(look, "leaks"), json_object_get(earlier, "leaks"), "blocks");
}
