/* Property tests of the fake stack against a list of live frames. */
#include "random.h"
#include "stack/fake_stack.h"
#include "unit.h"
#include <pthread.h>

#define UNIT ((size_t)VPTRSAN_FRAME_UNIT)
enum {
  PLACES = 40
};

/* A frame's owner. It must lie on the real stack, where `anchor` stands for the unused block. */
struct frame {
  uintptr_t anchor;
  uintptr_t begin; /* 0 if there is no frame. */
  size_t size;
};

/* These two functions enter and leave a frame as instrumented code does. */
static bool enter(struct frame *frame, size_t size) {
  uintptr_t begin = fake_stack_take(size);
  if (!begin)
    begin = fake_stack_search(size);
  *frame = (struct frame){begin, begin, size};
  if (!begin)
    return false;
  *(struct frame_header *)begin =
      (struct frame_header){.address = begin, .owner = (uintptr_t)&frame->anchor};
  shadow_fill(begin, size, 0);
  shadow_fill(begin, VPTRSAN_FRAME_HEADER_SIZE, VPTRSAN_SHADOW_FRAME_HEADER);
  return true;
}

static void leave(struct frame *frame) {
  if (frame->begin)
    shadow_fill(frame->begin, frame->size, VPTRSAN_SHADOW_FRAME_RETURNED);
  frame->begin = 0;
}

static size_t visited_bytes;
static void add_stretch(uintptr_t begin, uintptr_t end) { visited_bytes += end - begin; }

static size_t live_bytes(void) {
  visited_bytes = 0;
  fake_stack_for_each_live(add_stretch, 0);
  return visited_bytes;
}

static void run_thread(void *(*routine)(void *), void *argument) {
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, routine, argument), 0);
  assert_int_equal(pthread_join(thread, NULL), 0);
}

TEST(keeps_a_returned_frames_poison_for_a_whole_turn) {
  struct frame frame;
  assert_true(enter(&frame, UNIT));
  const uintptr_t first = frame.begin;
  size_t passed = 0;
  do {
    leave(&frame);
    assert_int_equal(*shadow_of(first), VPTRSAN_SHADOW_FRAME_RETURNED);
    assert_true(enter(&frame, UNIT));
  } while ((passed += UNIT) <= FAKE_STACK_RING_BYTES && frame.begin != first);
  leave(&frame);
  assert_in_range(passed, FAKE_STACK_RING_BYTES - 4 * UNIT, FAKE_STACK_RING_BYTES);
}

TEST(keeps_frames_apart_whatever_order_they_end_in) {
  enum {
    STEPS = 50000
  };
  struct frame frames[PLACES] = {0};
  const size_t idle = live_bytes();
  size_t entered = 0;
  for (size_t step = 0; step < STEPS; step++) {
    /* The last entries are seldom chosen, so their frames stay live while the fake stack wraps around. */
    struct frame *frame = &frames[random_below(1 + random_below(1 + random_below(PLACES)))];
    leave(frame);
    if (!enter(frame, UNIT * (1 + random_size(6))))
      continue;
    entered++;
    assert_int_equal(frame->begin % UNIT, 0);
    assert_true(fake_stack_holds(frame->begin) && fake_stack_holds(frame->begin + frame->size - 1));
    size_t total = 0;
    for (const struct frame *other = frames; other < frames + PLACES; other++) {
      total += other->begin ? other->size : 0;
      if (other != frame && other->begin && frame->begin < other->begin + other->size &&
          other->begin < frame->begin + frame->size)
        fail_msg("the frames at 0x%zx and 0x%zx overlap", frame->begin, other->begin);
    }
    if (step % 100 == 0)
      assert_int_equal(live_bytes(), idle + total);
  }
  assert_in_range(entered, STEPS * 9 / 10, STEPS);
  for (size_t i = 0; i < PLACES; i++)
    leave(&frames[i]);
}

TEST(refuses_when_full_and_recovers) {
  enum {
    SIZE = 4096,
    ROOM = FAKE_STACK_RING_BYTES / SIZE,
    TRIES = 2 * ROOM
  };
  struct frame frames[TRIES];
  for (size_t round = 0; round < 3; round++) {
    size_t entered = 0;
    for (size_t i = 0; i < TRIES; i++)
      entered += enter(&frames[i], SIZE);
    assert_in_range(entered, ROOM - 2, ROOM);
    for (size_t i = 0; i < TRIES; i++)
      leave(&frames[i]);
  }
}

TEST(reclaims_frames_that_were_jumped_over) {
  struct frame kept, abandoned;
  while (!enter(&kept, UNIT)) {
  }
  size_t refused = 0;
  for (size_t passed = 0; passed < 10 * FAKE_STACK_RING_BYTES; passed += abandoned.size) {
    refused += !enter(&abandoned, 16 * UNIT);
    assert_false(is_within(kept.begin, abandoned.begin, abandoned.size));
    abandoned.anchor = 0;
  }
  assert_in_range(refused, 0, 100);
  assert_int_equal(*shadow_of(kept.begin), VPTRSAN_SHADOW_FRAME_HEADER);
  leave(&kept);
}

static void *enter_and_end(void *frame) {
  enter(frame, UNIT);
  fake_stack_end();
  return NULL;
}

/* As a fiber's may, each frame here outlives the thread that began it. */
TEST(passes_a_ring_on_with_its_live_frames) {
  struct frame frames[8];
  for (size_t i = 0; i < COUNT_OF(frames); i++) {
    run_thread(enter_and_end, &frames[i]);
    assert_true(frames[i].begin);
    assert_int_equal(frames[i].begin / FAKE_STACK_SLOT_BYTES, frames[0].begin / FAKE_STACK_SLOT_BYTES);
    assert_int_not_equal(frames[i].begin / FAKE_STACK_SLOT_BYTES, fake_stack_for_signals() / FAKE_STACK_SLOT_BYTES);
    for (size_t earlier = 0; earlier < i; earlier++)
      assert_int_not_equal(frames[i].begin, frames[earlier].begin);
  }
}

TEST(gives_nothing_once_disabled) {
  struct frame frame;
  fake_stack_disable();
  for (size_t i = 0; i < 100; i++)
    assert_false(enter(&frame, UNIT));
}

static void ignore_first_use(void) {}

int main(void) {
  shadow_map();
  fake_stack_reserve();
  fake_stack_start(ignore_first_use);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(keeps_a_returned_frames_poison_for_a_whole_turn),
      cmocka_unit_test(keeps_frames_apart_whatever_order_they_end_in),
      cmocka_unit_test(refuses_when_full_and_recovers),
      cmocka_unit_test(reclaims_frames_that_were_jumped_over),
      cmocka_unit_test(passes_a_ring_on_with_its_live_frames),
      cmocka_unit_test(gives_nothing_once_disabled),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
