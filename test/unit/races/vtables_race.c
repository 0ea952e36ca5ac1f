/* Threads meet the same vtables for the first time at once, while one of them unloads libraries. */
#include "objects/vtables.h"
#include "together.h"

enum {
  CLASSES = 4000
};

/* Each has an offset to the top, no type_info and one slot. */
static const uintptr_t tables[CLASSES][3] = {{0, 0, 1}};

static void intern_all(size_t index) {
  for (size_t i = 0; i < CLASSES; i++) {
    const uintptr_t vptr = (uintptr_t)&tables[i][2];
    const vtable_id id = vtables_intern(0, vptr, NULL);
    REQUIRE(id && vtable_vptr(&vtables.records[id]) == vptr);
    if (!index && i % 500 == 0) vtables_sweep(0);
  }
}

TEST(each_thread_gets_a_complete_record) {
  run_together(intern_all);
  for (size_t i = 0; i < CLASSES; i++) {
    const uintptr_t vptr = (uintptr_t)&tables[i][2];
    assert_int_equal(vtables_intern(0, vptr, NULL), vtables_intern(0, vptr, NULL));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_thread_gets_a_complete_record)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
