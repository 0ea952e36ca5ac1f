// Optimised code repeats a construction or a destruction from the event cache. A report must show the
// same history as if the runtime had recorded the event: the right class, callers and thread.
//
// RUN: %vptrsan_cxx -g -O2 -w -pthread %s -o %t && %t | FileCheck %s
// RUN: env VPTRSAN_OPTIONS=detect_stack_use_after_return=1 %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -w -pthread -fvptrsan=objects %s -o %t && %t | FileCheck %s
//
// This build counts the calls of the slow path.
// RUN: %vptrsan_cxx -O2 -w -pthread -DCOUNTS -Wl,-z,now,--wrap=__vptrsan_record_event %s -o %t
// RUN: %t repeats_need_no_call nor_do_those_on_a_fibers_locals
#include "../support/cases.h"
#include <array>
#include <cstdint>
#include <new>
#include <optional>
#include <thread>
#include <ucontext.h>

#define KEPT_APART __attribute__((noinline, disable_tail_calls))

struct Entity {
  virtual ~Entity() = default;
  virtual int tick() { return 1; }
};
struct Monster : Entity {};
struct Player : Entity {};

// Neighbouring slots share an entry of the dense table, so both tables are in use.
alignas(32) static std::array<std::array<char, sizeof(Entity)>, 8> slots;
constexpr int ROUNDS = 200;

template <class T> KEPT_APART static Entity *spawn(int slot) { return new (&slots[slot]) T; }
KEPT_APART static void despawn(Entity *entity) { entity->~Entity(); }
template <class T> KEPT_APART static Entity *from_menu(int slot) { return spawn<T>(slot); }
template <class T> KEPT_APART static Entity *from_script(int slot) { return spawn<T>(slot); }
KEPT_APART static void by_timer(Entity *entity) { despawn(entity); }
KEPT_APART static void by_damage(Entity *entity) { despawn(entity); }

// The last object's events have all happened before, and so have others at the same sites.
KEPT_APART static Entity *play(int last_slot) {
  Entity *last = nullptr;
  for (volatile int round = 0; round < ROUNDS; round = round + 1) {
    by_timer(from_menu<Player>(round % 8));
    by_damage(from_menu<Monster>(last_slot));
    by_damage(last = from_script<Player>(last_slot));
  }
  return last;
}

// CHECK-LABEL: case callers_and_class:
// CHECK: use-after-destroy
// CHECK: Player
// CHECK: was destroyed by thread T0
// CHECK: in despawn(
// CHECK-NEXT: in by_damage(
// CHECK: was constructed by thread T0
// CHECK: spawn<Player>(
// CHECK-NEXT: from_script<Player>(
CASE(callers_and_class) {
  Entity *stale = play(3);
  if (wrong) sink = stale->tick();
}

// CHECK-LABEL: case thread:
// CHECK: use-after-destroy
// CHECK: was destroyed by thread T3
// CHECK: was constructed by thread T3
CASE(thread) {
  Entity *stale = nullptr;
  for (volatile int i = 0; i < 3; i = i + 1) std::thread([&] { stale = play(0); }).join();
  if (wrong) sink = stale->tick();
}

KEPT_APART static void visit(bool late) {
  std::optional<Monster> local;
  kept = &local.emplace();
  local.reset();
  if (late) sink = static_cast<Entity *>(kept)->tick();
}
KEPT_APART static void first_visitor() { visit(false); }
KEPT_APART static void second_visitor(bool late) { visit(late); }

// CHECK-LABEL: case local:
// CHECK: use-after-destroy
// CHECK: was constructed by thread T0
// CHECK: in visit(
// CHECK-NEXT: in second_visitor(
CASE(local) {
  for (volatile int round = 0; round <= ROUNDS; round = round + 1) {
    first_visitor();
    second_visitor(wrong && round == ROUNDS);
  }
}

#ifdef COUNTS
static thread_local long slow_events;

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[clang::preserve_most]] void __real___vptrsan_record_event(void *, uintptr_t, void *, uint64_t, uint64_t, int);
extern "C" [[clang::preserve_most]] void __wrap___vptrsan_record_event(void *object, uintptr_t operand, void *of,
                                                                       uint64_t callers, uint64_t site, int event) {
  slow_events++;
  __real___vptrsan_record_event(object, operand, of, callers, site, event);
}
// NOLINTEND(bugprone-reserved-identifier)

// Two events may happen to share an entry of the cache, and those then take the slow path every time.
VALID(repeats_need_no_call) {
  for (volatile int round = 0; round < ROUNDS; round = round + 1) by_timer(from_menu<Player>(0));
  REQUIRE(slow_events > 0);
  long fewest = ROUNDS;
  for (volatile int attempt = 0; attempt < 4; attempt = attempt + 1)
    std::thread([&] {
      for (volatile int round = 0; round < ROUNDS; round = round + 1) by_timer(from_menu<Player>(0));
      fewest = std::min(fewest, slow_events);
    }).join();
  REQUIRE(fewest < 10);
}

VALID(nor_do_those_on_a_fibers_locals) {
  static std::array<char, 1 << 16> stack;
  ucontext_t fiber, home;
  getcontext(&fiber);
  fiber.uc_stack = {stack.data(), 0, stack.size()};
  fiber.uc_link = &home;
  makecontext(
      &fiber, [] {
        for (volatile int round = 0; round < ROUNDS; round = round + 1) first_visitor();
      },
      0);
  swapcontext(&home, &fiber);
  REQUIRE(slow_events < 10);
}
#endif
