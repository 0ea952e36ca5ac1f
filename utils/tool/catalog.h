/* tool/catalog.h: the class definitions that were read from files. */
#pragma once
#include "tool/structs.h"

struct definition {
  struct vptrsan_class *record;
  char *origin;   /* FILE, or ARCHIVE(MEMBER). */
  size_t ordinal; /* The number of definitions that were read before it. */
};

struct catalog { /* All zeroes is an empty catalog. It owns all that it points to. */
  struct definition *definitions;
  size_t count, capacity;
  size_t without_layout; /* How many records were left out for having only a name. */
  /* The definitions above are those of polymorphic classes, and `plain` has the others'. */
  struct structs plain;
  size_t modules; /* How many executables and shared libraries have been read. */
};

/* Takes over a record that records_next has returned. */
void catalog_add(struct catalog *catalog, struct vptrsan_class *record, const char *origin);

/* Makes each class's definitions adjacent, in the order of reading, and drops repeated ones. */
void catalog_group(struct catalog *catalog);

/* Returns the index that follows the group which starts at `first`. */
size_t catalog_group_end(const struct catalog *catalog, size_t first);

void catalog_free(struct catalog *catalog);
