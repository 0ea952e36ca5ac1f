/* shadow/range_table.h: finds the entry for an address in one of a module's tables, such as that of
 * its functions. The linker leaves the entries in no order, so a table that is searched often gets
 * a sorted index. The caller holds the lock of the instrumented modules. */
#pragma once
#include "base/compiler.h"
#include "vptrsan/abi.h"

struct range_entry {
  uintptr_t begin;
  size_t size;
  const void *entry;
};

struct range_table {
  struct vptrsan_span entries;
  size_t entry_size;
  struct range_entry (*read)(const void *entry);
  struct vptrsan_index *index;
};

/* Returns the first entry whose range holds `address`, or null. Two ranges are equal or do not
 * overlap. */
const void *range_table_find(struct range_table table, uintptr_t address);
/* Frees the index of a module that is being unloaded. */
void range_table_forget(struct vptrsan_index *index);
