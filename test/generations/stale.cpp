// A pointer to an object whose slot has been reused is reported, however it has been kept.
// RUN: %vptrsan_cxx -fvptrsan-check=recycled -std=c++20 -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -fvptrsan-check=recycled -std=c++20 -g -O2 %s -o %t && %t | FileCheck %s
#include "../members/Inputs/pools.h"
#include "../support/cases.h"
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <thread>
#include <vector>

struct Position {
  float x = 0, y = 0;
};
struct Player {
  long id = 1;
  Position at;
  int scores[4] = {};
  ~Player() { sink = 0; }
};
static LinkedPool<Player> pool;

// Gives the slot to another player if `wrong` is set.
static void recycle(Player *player, int wrong) {
  if (!wrong) return;
  pool.destroy(player);
  REQUIRE(pool.create() != nullptr);
}

CASE(history) {
  Player *player = pool.create();
  if (wrong) pool.destroy(player);
  kept = pool.create();
  sink = player->scores[ten - 8];
}
// CHECK-LABEL: case history:
// CHECK: ERROR: VptrSanitizer: use-after-destroy
// CHECK: Read of Player::scores in a Player that was destroyed. The slot now holds another object, a Player.
// CHECK-NEXT: #0 {{.*}}stale.cpp:[[@LINE-5]]
// CHECK: The object was destroyed by thread T0
// CHECK: stale.cpp:[[@LINE-9]]
// CHECK: The object was constructed by thread T0
// CHECK: stale.cpp:[[@LINE-12]]
// CHECK: The object that is there now was constructed by thread T0
// CHECK: stale.cpp:[[@LINE-12]]
// CHECK: > {{.*}} Player::scores (int[4]) <- here

CASE(pointer_to_a_member) {
  Player *player = pool.create();
  Position *at = hidden(&player->at);
  recycle(player, wrong);
  at->y = 2;
}
// CHECK-LABEL: case pointer_to_a_member:
// CHECK: Write to Player::at in a Player that was destroyed. The slot now

CASE(capture) {
  Player *player = pool.create();
  const std::function<long()> callback = [player] { return player->id; };
  recycle(player, wrong);
  sink = callback();
}
// CHECK-LABEL: case capture:
// CHECK: Read of Player::id in a Player that was destroyed. The slot now

__attribute__((noinline)) static std::pair<bool, Player *> find(std::map<int, Player *> &all) { return {true, all[1]}; }
CASE(map_and_returned_pair) {
  std::map<int, Player *> all{{1, pool.create()}};
  recycle(all[1], wrong);
  sink = find(all).second->id;
}
// CHECK-LABEL: case map_and_returned_pair:
// CHECK: The slot now holds another object

CASE(reallocated_array) {
  auto **all = static_cast<Player **>(malloc(8));
  all[0] = pool.create();
  recycle(all[0], wrong);
  all = static_cast<Player **>(realloc(all, 4096));
  sink = all[0]->id;
  free(all);
}
// CHECK-LABEL: case reallocated_array:
// CHECK: The slot now holds another object

CASE(other_threads) {
  Player *player = pool.create();
  std::thread(recycle, player, wrong).join();
  std::thread([](Player *late) { sink = late->id; }, player).join();
}
// CHECK-LABEL: case other_threads:
// CHECK: READ of size {{.*}} thread T2
// CHECK: The object was destroyed by thread T1

CASE(many_generations_later) {
  Player *player = pool.create(), *latest = player;
  for (int i = 0; wrong && i < 200000; i++) {
    pool.destroy(latest);
    latest = pool.create();
  }
  sink = player->id;
}
// CHECK-LABEL: case many_generations_later:
// CHECK: The slot now holds another object

struct Listener {
  Listener() { latest = this; }
  virtual ~Listener() {}
  virtual void notify() { sink = 1; }
  static inline Listener *latest;
  alignas(8) static inline char slot[8];
  static void *operator new(size_t) noexcept { return slot; }
  static void operator delete(void *) {}
};
CASE(this_of_a_constructor) {
  auto owner = std::unique_ptr<Listener>(new Listener);
  Listener *registered = Listener::latest;
  if (wrong) {
    owner.reset();
    owner = std::unique_ptr<Listener>(new Listener);
  }
  registered->notify();
}
// CHECK-LABEL: case this_of_a_constructor:
// CHECK: Call to notify() on a Listener that was destroyed. The slot now

struct Holder {
  Listener *listener;
  Holder() : listener(new Listener) {}
};
CASE(handed_out_twice) {
  const Holder first;
  if (wrong) kept = new Listener;
  delete first.listener;
}
// CHECK-LABEL: case handed_out_twice:
// CHECK: ERROR: VptrSanitizer: double-delete
// CHECK: Destructor call on a Listener whose slot was handed out again, with no destructor call in between.

CASE(pmr) {
  std::pmr::unsynchronized_pool_resource resource;
  std::pmr::polymorphic_allocator<> allocator(&resource);
  Player *player = allocator.new_object<Player>();
  if (wrong) allocator.delete_object(player);
  kept = allocator.new_object<Player>();
  sink = player->id;
}
// CHECK-LABEL: case pmr:
// CHECK: The slot now holds another object

static Player *construct() { return std::construct_at(static_cast<Player *>(pool.take())); }
CASE(construct_at) {
  Player *player = construct();
  if (wrong) pool.destroy(player);
  kept = construct();
  sink = player->id;
}
// CHECK-LABEL: case construct_at:
// CHECK: The slot now holds another object

// The pool ignores the result of its placement, as boost::object_pool does.
static Player *allocate() { return static_cast<Player *>(pool.take()); }
static Player *build_in_variable() {
  Player *const player = allocate();
  if (!player) return player;
  new (player) Player;
  return player;
}
CASE(result_in_a_variable) {
  Player *player = build_in_variable();
  if (wrong) pool.destroy(player);
  sink = build_in_variable()->id;
  sink = player->id;
}
// CHECK-LABEL: case result_in_a_variable:
// CHECK: The slot now holds another object
// CHECK-NEXT: #0 {{.*}}stale.cpp:[[@LINE-4]]
