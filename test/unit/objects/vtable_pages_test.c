/* A change to one module visits that module's vtable records, and few others. */
#include "objects/vtable_pages.h"
#include "unit.h"

enum {
  RECORDS = 5000,
  VTABLE_BYTES = 40,
  BORROWER = RECORDS + 1,
  GONE = RECORDS + 2
};
#define NOWHERE ((uintptr_t)0x123400000000)
#define PLUGIN_BYTES ((size_t)0x4000)

static const char vtables_of_program[RECORDS + 1][VTABLE_BYTES] = {"in a module"};
static bool was_visited[GONE + 1];
static size_t visits;

static void visit(uint32_t id, const void *unused) {
  (void)unused;
  was_visited[id] = true;
  visits++;
}

TEST(visits_only_the_module_that_changes) {
  for (uint32_t id = 1; id <= RECORDS; id++)
    vtable_pages_add(id, (uintptr_t)vtables_of_program[id] + 16, (uintptr_t)vtables_of_program);
  vtable_pages_add(BORROWER, (uintptr_t)vtables_of_program[1] + 16, NOWHERE + 8);
  for (int load = 0; load < 2; load++) {
    vtable_pages_add(GONE, NOWHERE + 16, 0);
    vtable_pages_add(GONE, NOWHERE + 16, NOWHERE + 64);
    visits = was_visited[GONE] = was_visited[BORROWER] = 0;
    vtable_pages_visit(NOWHERE, PLUGIN_BYTES, visit, NULL);
    assert_true(was_visited[GONE] && was_visited[BORROWER]);
    assert_in_range(visits, 2, 4096 / VTABLE_BYTES + 3);

    visits = was_visited[GONE] = 0;
    vtable_pages_sweep(visit, NULL);
    vtable_pages_sweep(visit, NULL);
    assert_true(was_visited[GONE]);
    assert_int_equal(visits, 1);
  }
  visits = 0;
  vtable_pages_visit(0, UINTPTR_MAX, visit, NULL);
  assert_int_equal(visits, RECORDS + 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(visits_only_the_module_that_changes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
