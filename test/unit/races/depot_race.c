/* Threads store events while the depot grows, and read each other's. */
#include "together.h"
#include "trace/depot.h"

enum {
  EVENTS = 20000
};
#define CODE ((uintptr_t)0x555555554000)

static trace_id ids[THREADS][EVENTS];

static trace_id capture(size_t event) {
  struct frame_record frames[2] CACHE_ALIGNED = {{&frames[1], CODE + event}, {NULL, CODE}};
  return depot_capture(frames, EVENT_ALLOCATE, 0);
}

static bool holds(trace_id id, size_t event) {
  const struct trace *trace = depot_get(id);
  return trace && trace->depth == 2 && trace->frames[0] == CODE + event && trace->frames[1] == CODE;
}

static void store_and_read(size_t index) {
  for (size_t event = 0; event < EVENTS; event++) {
    __atomic_store_n(&ids[index][event], capture(event), __ATOMIC_RELEASE);
    REQUIRE(holds(capture(event / 2), event / 2));
    const trace_id others = __atomic_load_n(&ids[(index + 1) % THREADS][event / 2], __ATOMIC_ACQUIRE);
    REQUIRE(!others || holds(others, event / 2));
  }
}

TEST(every_event_is_kept) {
  depot.depth = 16;
  run_together(store_and_read);
  for (size_t index = 0; index < THREADS; index++)
    for (size_t event = 0; event < EVENTS; event++) assert_true(holds(ids[index][event], event));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(every_event_is_kept)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
