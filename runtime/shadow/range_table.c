/* shadow/range_table.c: searches a module's table by address. */
#include "shadow/range_table.h"
#include "base/bits.h"
#include "base/sort.h"
#include "os/pages.h"

/* Sorting a table costs about as much as this many scans of it. */
enum { SCANS_BEFORE_SORTING = 64, MAX_UNSORTED = 32 };

static size_t count_of(struct range_table table) {
  return ((uintptr_t)table.entries.end - (uintptr_t)table.entries.begin) / table.entry_size;
}

static struct range_entry entry_at(struct range_table table, size_t number) {
  return table.read((const char *)table.entries.begin + number * table.entry_size);
}

/* Of the entries that start at one address, the one to be found comes last. */
static bool comes_before(const void *one, const void *other) {
  const struct range_entry *a = one, *b = other;
  return a->begin != b->begin ? a->begin < b->begin
         : a->size != b->size ? a->size < b->size
                              : a->entry > b->entry;
}

static void make_index(struct range_table table) {
  const size_t count = count_of(table);
  struct range_entry *sorted = pages_map(count * sizeof *sorted);
  if (!sorted)
    return;
  for (size_t i = 0; i < count; i++)
    sorted[i] = entry_at(table, i);
  sort(sorted, count, sizeof *sorted, comes_before);
  table.index->count = count;
  table.index->sorted = sorted;
}

static const void *search(const struct vptrsan_index *index, uintptr_t address) {
  const struct range_entry *low = index->sorted;
  for (size_t count = index->count; count > 1; count -= count / 2)
    low += low[count / 2].begin <= address ? count / 2 : 0;
  return is_within(address, low->begin, low->size) ? low->entry : NULL;
}

const void *range_table_find(struct range_table table, uintptr_t address) {
  if (!table.index->sorted && count_of(table) > MAX_UNSORTED &&
      ++table.index->count > SCANS_BEFORE_SORTING)
    make_index(table);
  if (table.index->sorted)
    return search(table.index, address);
  for (size_t i = 0, count = count_of(table); i < count; i++) {
    const struct range_entry range = entry_at(table, i);
    if (is_within(address, range.begin, range.size))
      return range.entry;
  }
  return NULL;
}

void range_table_forget(struct vptrsan_index *index) {
  if (index->sorted)
    pages_unmap(index->sorted, index->count * sizeof(struct range_entry));
  *index = (struct vptrsan_index){0};
}
