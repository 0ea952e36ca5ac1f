// A pointer that a program may go on using is not reported, although its slot has had other objects.
// RUN: %vptrsan_cxx -fvptrsan-check=recycled -std=c++20 -g -O0 %s -o %t && %t
// RUN: %vptrsan_cxx -fvptrsan-check=recycled -std=c++20 -g -O2 %s -o %t && %t
#include "../members/Inputs/pools.h"
#include "../support/cases.h"
#include <mutex>
#include <sys/resource.h>
#include <thread>
#include <vector>

struct Unit {
  long id = 1;
  Unit *target = nullptr;
  ~Unit() { sink = 0; }
};
static LinkedPool<Unit> pool;
static Unit *replace(Unit *unit) {
  pool.destroy(unit);
  return pool.create();
}

// The pool lists a slot as used before it builds there, by the address that it took back.
VALID(list_of_used_slots) {
  alignas(Unit) static char storage[sizeof(Unit)];
  void *spare = hidden(storage), *used = nullptr;
  const auto create = [&] { return new (used = spare) Unit; };
  for (int i = 0; i < 3; i++) {
    Unit *unit = create();
    sink = static_cast<Unit *>(used)->id;
    spare = unit;
    [&] { unit->~Unit(); }();
  }
}

static std::vector<Unit *> active;
static Unit *publish_then_build(Unit *&spare) {
  Unit *unit = spare;
  active.assign(1, unit);
  return new (unit) Unit;
}
static void destroy(Unit *unit) { unit->~Unit(); }
VALID(published_before_it_is_built) {
  Unit *spare = pool.create();
  destroy(spare);
  kept = publish_then_build(spare);
  sink = active[0]->id;
}

VALID(rebuilt_through_the_old_pointer) {
  Unit *old = pool.create();
  destroy(replace(old));
  new (old) Unit;
  sink = old->id;
}

VALID(snapshot_is_restored) {
  Unit *hunter = pool.create(), *prey = hunter->target = pool.create();
  static char snapshot[sizeof pool] __attribute__((aligned(8)));
  memcpy(snapshot, static_cast<void *>(&pool), sizeof pool);
  hunter->target = replace(prey);
  memcpy(static_cast<void *>(hidden(&pool)), snapshot, sizeof pool);
  sink = hunter->target->id + prey->id;
}

VALID(lists_compare_equal) {
  std::vector<Unit *> cached{pool.create(), pool.create()};
  const std::vector<Unit *> present{cached[0], replace(cached[1])};
  if (cached != present) cached = present;
  sink = cached[1]->id;
}

VALID(same_id_in_the_same_slot) {
  Unit *cached = pool.create();
  kept = replace(cached);
  if (cached->id == ten - 9) kept = cached->target;
}

template <class T> struct Maybe {
  alignas(T) char bytes[sizeof(T)];
  void *address() { return bytes; }
  T &emplace() { return *new (address()) T; }
};
VALID(optional_with_an_accessor) {
  Maybe<Unit> maybe;
  Unit *first = &maybe.emplace();
  destroy(first);
  maybe.emplace();
  sink = first->id;
}

struct Arena {
  alignas(Unit) char bytes[64];
  long used = 0;
};
static Unit *build_in(Arena *arena) { return new (arena->bytes + arena->used) Unit; }
VALID(object_at_the_start_of_another) {
  static LinkedPool<Arena> arenas;
  Arena *arena = arenas.create();
  for (int i = 0; i < 3; i++) destroy(build_in(arena));
  sink = arena->used;
}

VALID(pool_shared_by_threads) {
  std::mutex lock;
  const auto work = [&] {
    for (int i = 0; i < 20000; i++) {
      std::unique_lock held(lock);
      Unit *unit = pool.create();
      held.unlock();
      unit->target = unit;
      hidden(unit)->target->id++;
      held.lock();
      pool.destroy(unit);
    }
  };
  std::thread one(work), other(work);
  one.join();
  other.join();
}

static long peak_kb() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}
VALID(memory_is_bounded) {
  Unit *unit = pool.create();
  for (int i = 0; i < 200000; i++) unit = replace(unit);
  const long before = peak_kb();
  for (int i = 0; i < 2000000; i++) unit = replace(unit);
  REQUIRE(peak_kb() - before < 2048);
}
