/* Property tests of the registry against one record for each granule. With an argument, there is
 * no shadow, as beside another sanitizer. */
#include "base/options.h"
#include "objects/ending.h"
#include "random.h"
#include "unit.h"

enum {
  GRANULES = 64,
  ARENA_BYTES = GRANULES * VPTRSAN_GRANULE,
  CLASSES = 5,
  STEPS = 30000
};
#define VPTR_BYTES sizeof(void *)

static const struct {
  uintptr_t offset_to_top, type_info;
  void (*slot)(void);
} fake_vtables[CLASSES] = {{.slot = abort}, {.slot = abort}, {.slot = abort}, {.slot = abort}, {.slot = abort}};

static uintptr_t arena;

static struct model {
  enum {
    NONE,
    LIVE,
    DYING,
    ENDED,
    OVERWRITTEN
  } state;
  uintptr_t object, vptr;
  trace_id construction, end; /* The end of an overwritten object is the registry's to record. */
} models[GRANULES];

static bool is_live(const struct model *model) {
  return model->state == LIVE || model->state == DYING;
}

static trace_id new_trace(enum event event) {
  return depot_capture(THIS_FRAME(), event, random_below(1000));
}

static uintptr_t random_vptr(void) { return (uintptr_t)&fake_vtables[random_below(CLASSES)].slot; }

static void assert_record_agrees(uintptr_t granule, const struct model *model) {
  const uint64_t record = registry_get(granule);
  const bool may_be_overrun = !is_live(model) && shadow_is_mapped && *shadow_of(granule) == SHADOW_OVERRUN;
  if (shadow_is_mapped && !may_be_overrun)
    assert_int_equal(*shadow_of(granule), model->state == LIVE    ? VPTRSAN_SHADOW_VPTR
                                          : model->state == DYING ? VPTRSAN_SHADOW_FLAGS
                                                                  : 0);
  if (model->state == NONE) {
    assert_int_equal(record, 0);
    return;
  }
  assert_int_equal(record_is_live(record), is_live(model));
  assert_int_equal(!!(record & RECORD_DYING), model->state == DYING);
  assert_int_equal(record_was_overwritten(record), model->state == OVERWRITTEN);
  assert_int_equal(vtable_vptr(record_vtable(record)), model->vptr);
  assert_int_equal(granule + vtable_misalignment(record_vtable(record)), model->object);
  assert_int_equal(record_construction(record), model->construction);
  if (model->state != OVERWRITTEN)
    assert_int_equal(record_end(record), model->end);
}

static void assert_agrees(void) {
  uintptr_t next_live = 0;
  const size_t asked = random_below(GRANULES);
  for (size_t i = GRANULES; i--;) {
    assert_record_agrees(arena + i * GRANULE, &models[i]);
    next_live = is_live(&models[i]) ? models[i].object : next_live;
    if (i == asked)
      assert_int_equal(registry_next_live(arena + i * GRANULE, arena + ARENA_BYTES), next_live);
  }
}

static void publish(const struct model *model) {
  const vtable_id vtable = vtables_intern(model->object, model->vptr, NULL);
  registry_set_live(registry_make(model->object), model->object,
                    (model->state == DYING ? RECORD_DYING : 0) |
                        record_make(vtable, model->construction, model->end));
}

static struct model *model_of(uintptr_t object) { return &models[(object - arena) / GRANULE]; }

static void construct(uintptr_t object) {
  struct model *model = model_of(object);
  *model = (struct model){LIVE, object, random_vptr(), new_trace(EVENT_CONSTRUCT), 0};
  *(loose_u64 *)object = model->vptr;
  publish(model);
}

static void begin_destruction(struct model *model) {
  if (model->state != LIVE)
    return;
  model->state = DYING;
  model->end = new_trace(EVENT_DESTROY);
  publish(model);
}

static void end(uintptr_t begin, size_t size) {
  uint8_t expected[ARENA_BYTES + VPTR_BYTES];
  memcpy(expected, (const void *)arena, sizeof expected);
  const trace_id trace = new_trace(EVENT_FREE);
  for (struct model *model = models; model < models + GRANULES; model++) {
    if (!is_live(model) || model->object < begin || model->object + VPTR_BYTES > begin + size)
      continue;
    if (word_at(model->object) == model->vptr)
      *(loose_u64 *)(expected + (model->object - arena)) = TOMBSTONE;
    model->end = model->state == DYING ? model->end : trace;
    model->state = ENDED;
  }
  ending_release(begin, size, trace);
  assert_memory_equal(expected, (const void *)arena, sizeof expected);
}

/* A write is noticed in the granule where a vptr starts. */
static void overwrite(uintptr_t begin, size_t size) {
  registry_overwrite(begin, size, 0, THIS_FRAME());
  memset((void *)begin, 0x5b, size);
  for (struct model *model = models; model < models + GRANULES; model++)
    if (is_live(model) && model->object < begin + size &&
        begin < round_down(model->object, GRANULE) + GRANULE)
      model->state = OVERWRITTEN;
}

static void forget(uintptr_t begin, size_t size) {
  registry_forget(begin, size);
  if (shadow_is_mapped)
    shadow_fill(begin, size, 0);
  memset(model_of(begin), 0, size / GRANULE * sizeof *models);
}

static void take_random_steps(size_t misalignment) {
  forget(arena, ARENA_BYTES);
  for (size_t step = 0; step < STEPS; step++) {
    const size_t size = 1 + random_size(7), kind = random_below(16);
    const uintptr_t begin = arena + random_below(ARENA_BYTES - size);
    if (kind < 8)
      construct(round_down(begin, GRANULE) + misalignment);
    else if (kind < 10)
      begin_destruction(model_of(begin));
    else if (kind < 13)
      end(begin, size);
    else if (kind < 15 && shadow_is_mapped) /* Without a shadow, no store is checked. */
      overwrite(begin, size);
    else
      forget(round_down(begin, 32), round_down(size, 32));
    assert_agrees();
  }
}

TEST(follows_neighbouring_vptrs) { take_random_steps(0); }

TEST(follows_misaligned_vptrs) {
  take_random_steps(1);
  take_random_steps(2 + random_below(GRANULE - 2));
}

TEST(records_how_far_before_the_vptr_a_write_began) {
  if (!shadow_is_mapped)
    skip();
  forget(arena, ARENA_BYTES);
  for (size_t distance = 0; distance < 100; distance++) {
    construct(arena + 128);
    overwrite(arena + 128 - distance, distance + 1);
    assert_int_equal(depot_get(record_end(registry_get(arena + 128)))->tag, distance);
  }
}

TEST(adopts_an_object_with_the_history_that_still_holds) {
  if (!shadow_is_mapped)
    skip();
  forget(arena, ARENA_BYTES);
  construct(arena);
  struct model *model = model_of(arena);
  overwrite(arena, VPTR_BYTES);
  options.strict_objects = true;
  assert_false(registry_adopt_fast(arena, model->vptr + sizeof fake_vtables[0], false));
  options.strict_objects = false;
  *(uintptr_t *)arena = model->vptr;
  assert_true(registry_adopt_fast(arena, model->vptr, false));
  model->state = LIVE;
  assert_agrees();

  begin_destruction(model);
  assert_false(registry_adopt_fast(arena, model->vptr, true));
  end(arena, VPTR_BYTES);
  assert_true(registry_adopt_fast(arena, model->vptr, false));
  model->state = LIVE;
  model->construction = 0;
  assert_agrees();
}

TEST(leaves_poison_in_place) {
  if (!shadow_is_mapped)
    return;
  shadow_fill(arena, GRANULE, VPTRSAN_SHADOW_USER_POISON);
  construct(arena);
  assert_int_equal(shadow_first_bad(arena, 1), arena);
}

/* There, dead objects give up their dense cells. */
TEST(follows_vptrs_on_the_stack) {
  uint8_t local[ARENA_BYTES + VPTR_BYTES] CACHE_ALIGNED;
  const uintptr_t usual = arena;
  arena = (uintptr_t)local;
  assert_true(threads_stack_holds(arena));
  take_random_steps(0);
  forget(arena, ARENA_BYTES);
  arena = usual;
}

TEST(keeps_distant_objects_apart) {
  forget(arena, ARENA_BYTES);
  construct(arena);
  for (uintptr_t distance = GRANULE; distance < ADDRESS_LIMIT; distance *= 2)
    assert_int_equal(registry_get(arena ^ distance), 0);
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc == 1)
    shadow_map();
  /* The arena straddles two regions of both tables. */
  const size_t span = RECORD_GRANULES * REGION_BYTES;
  arena = round_up((uintptr_t)pages_reserve(2 * span, "the test") + MB, span) - ARENA_BYTES / 2;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(follows_neighbouring_vptrs),
      cmocka_unit_test(follows_misaligned_vptrs),
      cmocka_unit_test(follows_vptrs_on_the_stack),
      cmocka_unit_test(records_how_far_before_the_vptr_a_write_began),
      cmocka_unit_test(adopts_an_object_with_the_history_that_still_holds),
      cmocka_unit_test(leaves_poison_in_place),
      cmocka_unit_test(keeps_distant_objects_apart),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
