// A pool is saved and restored with memcpy. An object that gets its own class back lives on with its history,
// and a restore hides no error.
//
// RUN: %vptrsan_cxx -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s -o %t && %t | FileCheck %s
#include "../support/cases.h"
#include <array>
#include <new>

struct Entity {
  virtual ~Entity() = default;
  virtual int kind() { return 0; }
  long health = 7;
};
struct Player : Entity {
  virtual int score() { return 1; }
};
struct Monster : Entity {
  int kind() override { return 2; }
};

using Slots = std::array<std::array<long, 4>, 50>;
static Slots pool, saved;

__attribute__((noinline)) static Player *join(size_t slot) { return new (&pool[slot]) Player; }
__attribute__((noinline)) static void transfer(void *to, const void *from, size_t size) { std::memcpy(to, from, size); }

// CHECK-LABEL: case destroyed_after_a_restore:
// CHECK: use-after-destroy
// CHECK: was constructed by
// CHECK: in join(
CASE(destroyed_after_a_restore) {
  Player *volatile player = join(20);
  transfer(&saved, &pool, sizeof pool);
  player->health = 1;
  transfer(&pool, &saved, sizeof pool);
  std::memcpy(&pool[20], &saved[20], sizeof pool[20]);
  REQUIRE(player->health == 7 && player->score() == 1);
  if (wrong) player->~Player();
  sink = player->score();
}

// CHECK-LABEL: case restore_brings_another_class:
// CHECK: vptr-corrupted
// CHECK: in transfer(
CASE(restore_brings_another_class) {
  kept = new (&pool[3]) Monster;
  transfer(&saved, &pool, sizeof pool);
  Player *volatile player = join(3);
  transfer(&pool, &saved, sizeof pool);
  sink = wrong ? player->score() : static_cast<Entity *>(kept)->kind();
}

// CHECK-LABEL: case overwritten_after_a_restore:
// CHECK: vptr-corrupted
// CHECK: in poke(
CASE(overwritten_after_a_restore) {
  Player *volatile player = join(49);
  transfer(&saved, &pool, sizeof pool);
  transfer(&pool, &saved, sizeof pool);
  poke(player, wrong ? 6 : 9);
  sink = player->score();
}

// CHECK-LABEL: case restore_runs_past_its_block:
// CHECK: heap-buffer-overflow
CASE(restore_runs_past_its_block) {
  auto *player = new Player;
  std::memcpy(&saved, static_cast<void *>(player), sizeof *player);
  transfer(player, &saved, sizeof *player + wrong);
  delete player;
}

VALID(restore_revives_a_destroyed_object) {
  Player *volatile player = join(1);
  transfer(&saved, &pool, sizeof pool);
  for (int round = 0; round < 3; round++) {
    player->~Player();
    transfer(&pool, &saved, sizeof pool);
    REQUIRE(player->health == 7 && player->score() == 1);
  }
}
