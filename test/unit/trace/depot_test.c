/* Property tests of the depot against a list of the events that it was given. */
#include "os/pages.h"
#include "random.h"
#include "trace/depot.h"
#include "trace/unwind.h"
#include "unit.h"
#include <pthread.h>
#include <sys/mman.h>

enum {
  DEPTH = 16,
  EVENTS = 20000,
  THREADS = 4
};
#define CODE ((uintptr_t)0x555555554000)

static struct model {
  uintptr_t frames[TRACE_MAX_DEPTH];
  size_t depth;
  enum event event;
  uint32_t tag;
  trace_id id;
} models[EVENTS];

/* The stack is built in `frame_pointers`. */
static trace_id capture_in(struct frame_record *frame_pointers, const struct model *model) {
  frame_pointers[0] = (struct frame_record){NULL, model->frames[0]};
  for (size_t i = 1; i < model->depth; i++) {
    frame_pointers[i] = (struct frame_record){NULL, model->frames[i]};
    frame_pointers[i - 1].outer = &frame_pointers[i];
  }
  return depot_capture(frame_pointers, model->event, model->tag);
}

static trace_id capture(const struct model *model) {
  struct frame_record frame_pointers[TRACE_MAX_DEPTH] CACHE_ALIGNED;
  return capture_in(frame_pointers, model);
}

static bool holds(trace_id id, const struct model *model) {
  const struct trace *trace = depot_get(id);
  return trace && trace->event == model->event && trace->tag == model->tag &&
         trace->thread == threads_number() &&
         trace->depth == min_size(model->depth, depot.depth) &&
         memcmp(trace->frames, model->frames, trace->depth * sizeof *trace->frames) == 0;
}

/* Like real ones, each event differs little from an earlier one. */
static void invent_events(void) {
  models[0].depth = DEPTH;
  for (size_t i = 0; i < TRACE_MAX_DEPTH; i++)
    models[0].frames[i] = CODE + random_below(MB);
  for (size_t i = 1; i < EVENTS; i++) {
    struct model *model = &models[i];
    *model = models[random_below(i)];
    const size_t change = random_below(8);
    if (change == 0)
      model->event = random_below(EVENT_OTHER + 1);
    else if (change == 1)
      model->tag = random_size(20);
    else if (change == 2)
      model->depth = 1 + random_size(6);
    else
      model->frames[random_below(min_size(model->depth, DEPTH))] = CODE + random_size(20);
  }
}

TEST(stores_each_event_once) {
  assert_null(depot_get(0));
  for (struct model *model = models; model < models + EVENTS; model++) {
    model->id = capture(model);
    assert_true(holds(model->id, model));
  }
  const size_t bytes = depot_bytes();
  for (const struct model *model = models; model < models + EVENTS; model++) {
    assert_int_equal(capture(model), model->id);
    assert_true(holds(model->id, model));
  }
  assert_int_equal(depot_bytes(), bytes);
}

TEST(walks_a_fibers_stack_too) {
  static struct frame_record frame_pointers[TRACE_MAX_DEPTH] CACHE_ALIGNED;
  for (const struct model *model = models; model < models + EVENTS / 10; model++)
    assert_int_equal(capture_in(frame_pointers, model), capture(model));
}

TEST(keeps_as_many_frames_as_it_is_told) {
  for (depot.depth = 1; depot.depth <= TRACE_MAX_DEPTH; depot.depth++) {
    struct model model = models[0];
    model.frames[0] += MB * depot.depth;
    for (model.depth = 1; model.depth <= TRACE_MAX_DEPTH; model.depth++)
      assert_true(holds(capture(&model), &model));
  }
  depot.depth = DEPTH;
}

TEST(stops_at_a_wild_link) {
  struct frame_record frame_pointers[2] CACHE_ALIGNED = {{&frame_pointers[1], CODE}};
  const uintptr_t wild[] = {1, (uintptr_t)&frame_pointers[0], (uintptr_t)&frame_pointers[1], UINTPTR_MAX};
  for (size_t i = 0; i < COUNT_OF(wild); i++) {
    frame_pointers[1] = (struct frame_record){(const struct frame_record *)wild[i], CODE + i};
    assert_int_equal(depot_get(depot_capture(frame_pointers, EVENT_OTHER, 0))->depth, 2);
  }
}

/* A fiber's first frame may point into the stack of the fiber that made it. */
TEST(forgets_a_stack_that_has_gone) {
  struct frame_record *first = pages_reserve(2 * PAGE_BYTES, "the test"), *second = first + PAGE_BYTES / sizeof *first;
  *first = (struct frame_record){second, CODE};
  second->return_address = CODE;
  assert_ptr_equal(unwind_step(first), second);
  unwind_forget((uintptr_t)second, PAGE_BYTES);
  assert_int_equal(mprotect(second, PAGE_BYTES, PROT_NONE), 0);
  assert_null(unwind_step(first));
}

static void *count_wrong_captures(void *count) {
  for (const struct model *model = models; model < models + EVENTS; model++)
    *(size_t *)count += !holds(capture(model), model);
  return NULL;
}

TEST(grows_under_many_threads) {
  pthread_t threads[THREADS];
  size_t wrong[THREADS] = {0};
  for (size_t i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, count_wrong_captures, &wrong[i]), 0);
  for (size_t i = 0; i < THREADS; i++) {
    assert_int_equal(pthread_join(threads[i], NULL), 0);
    assert_int_equal(wrong[i], 0);
  }
}

static void *capture_first(void *id) {
  *(trace_id *)id = capture(models);
  return NULL;
}

TEST(threads_share_their_frames) {
  trace_id ids[2];
  for (size_t i = 0; i < COUNT_OF(ids); i++) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, capture_first, &ids[i]), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
  }
  assert_int_not_equal(depot_get(ids[0])->thread, depot_get(ids[1])->thread);
  assert_ptr_equal(depot_get(ids[0])->frames, depot_get(ids[1])->frames);
}

TEST(stops_growing_when_full) {
  struct model fresh = {.frames = {CODE + GB}, .depth = 1};
  size_t stored = 0;
  for (; stored <= 2 * (size_t)TRACE_ID_MASK && capture(&fresh); stored++)
    fresh.frames[0]++;
  assert_in_range(stored, TRACE_ID_MASK / 2, TRACE_ID_MASK);
  const size_t bytes = depot_bytes();
  for (size_t i = 0; i < 1000; i++, fresh.frames[0]++)
    assert_int_equal(capture(&fresh), 0);
  assert_int_equal(depot_bytes(), bytes);
  for (const struct model *model = models; model < models + EVENTS; model++)
    assert_true(holds(capture(model), model));
}

int main(void) {
  depot.depth = DEPTH;
  invent_events();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(stores_each_event_once),
      cmocka_unit_test(walks_a_fibers_stack_too),
      cmocka_unit_test(keeps_as_many_frames_as_it_is_told),
      cmocka_unit_test(stops_at_a_wild_link),
      cmocka_unit_test(forgets_a_stack_that_has_gone),
      cmocka_unit_test(grows_under_many_threads),
      cmocka_unit_test(threads_share_their_frames),
      cmocka_unit_test(stops_growing_when_full),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
