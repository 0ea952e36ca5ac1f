/* tool/structs.h: the structs without a vptr that the files' functions take, and their comparison.
 */
#pragma once
#include "objects/shared_structs.h"

/* One source file's use of a struct. */
struct struct_use {
  struct vptrsan_shared_struct *entry;
  char *origin;  /* FILE, or ARCHIVE(MEMBER). */
  size_t module; /* Uses with the same number are linked statically. All object files have 0. */
};

struct symbol {
  vptrsan_taker hash;
  char *name;
};

struct structs { /* All zeroes is an empty set. It owns all that it points to. */
  struct struct_use *uses;
  struct vptrsan_class **layouts;
  struct symbol *symbols;
  size_t use_count, layout_count, symbol_count;
};

/* Adds the entries of a VPTRSAN_SHARED_STRUCT_SECTION. Returns false if it is damaged. */
bool structs_add_uses(struct structs *all, const char *bytes, size_t size, const char *origin,
                      size_t module);
/* Takes over a record that records_next has returned. */
void structs_add_layout(struct structs *all, struct vptrsan_class *record);
void structs_add_symbol(struct structs *all, const char *name);

struct struct_dispute {
  const struct vptrsan_class *layouts[2];
  const char *origins[2];
  const char *function; /* It is null if no file has kept the symbol. */
};
/* Calls `report` once for each struct on which two files that share it disagree. Returns the number
 * of structs that were compared. */
size_t structs_compare(struct structs *all, void (*report)(const struct struct_dispute *, void *),
                       void *context);
void structs_free(struct structs *all);
