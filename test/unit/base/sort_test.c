/* Unit tests of sorting. */
#include "base/sort.h"
#include "unit.h"

enum {
  ITEM_BYTES = 3,
  MAX_ITEMS = 200
};

static int compare(const void *a, const void *b) { return memcmp(a, b, ITEM_BYTES); }
static bool comes_before(const void *a, const void *b) { return compare(a, b) < 0; }

TEST(agrees_with_qsort) {
  unsigned seed = 1;
  for (size_t count = 0; count <= MAX_ITEMS; count++) {
    char actual[MAX_ITEMS * ITEM_BYTES], expected[sizeof actual];
    for (size_t i = 0; i < sizeof actual; i++) actual[i] = expected[i] = (char)(rand_r(&seed) % 5);
    sort(actual, count, ITEM_BYTES, comes_before);
    qsort(expected, count, ITEM_BYTES, compare);
    assert_memory_equal(actual, expected, sizeof actual);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_qsort)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
