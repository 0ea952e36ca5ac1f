/* A table gives the same answers before and after it has got its index. */
#include "shadow/range_table.h"
#include "random.h"
#include "unit.h"

enum {
  COUNT = 3000,
  STEP = 64
};
#define START ((uintptr_t)0x10000)

static struct range_entry entries[COUNT];

static struct range_entry read_entry(const void *entry) {
  const struct range_entry *range = entry;
  return (struct range_entry){range->begin, range->size, entry};
}

static const void *first_that_holds(uintptr_t address) {
  for (size_t i = 0; i < COUNT; i++)
    if (address - entries[i].begin < entries[i].size) return &entries[i];
  return NULL;
}

TEST(finds_the_first_entry) {
  /* Some places get no entry, some get several, and some entries are empty. */
  for (size_t i = 0; i < COUNT; i++) {
    const size_t place = random_below(COUNT);
    entries[i] = (struct range_entry){START + place * STEP, random_below(8) ? 1 + place % STEP : 0, NULL};
  }
  struct vptrsan_index index = {0};
  const struct range_table table = {{entries, entries + COUNT}, sizeof entries[0], read_entry, &index};
  for (int round = 0; round < 2; round++) {
    for (size_t i = 0; i < 20000; i++) {
      const uintptr_t address = START - STEP + random_below((size_t)(COUNT + 2) * STEP);
      assert_ptr_equal(range_table_find(table, address), first_that_holds(address));
    }
    assert_non_null(index.sorted);
    range_table_forget(&index);
    assert_null(index.sorted);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(finds_the_first_entry)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
