// `vptrsan run` names a virtual call on a deleted object as one, in a program that was never instrumented.
// RUN: %plain_cxx -g %s -o %t
// RUN: %status 1 %vptrsan run %t first 2>&1 | FileCheck %s
// RUN: %status 1 %vptrsan run %t second 2>&1 | FileCheck %s
// RUN: %status 1 %vptrsan run %t member 2>&1 | FileCheck %s --check-prefix=MEMBER
// RUN: %status 1 %vptrsan run %t watcher 2>&1 | FileCheck %s --check-prefix=SHARED
// RUN: %vptrsan run %t none
// RUN: %plain_cxx -O2 -s %s -o %t && %status 1 %vptrsan run %t first 2>&1 | FileCheck %s
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
// CHECK: Virtual call on a game::Monster that was deleted.
// SHARED: Virtual call on {{an object|a game::Monster}} that was deleted.
// MEMBER: Read access to a heap block that was freed.
#include <cstdio>
#include <memory>

struct Entity {
  virtual ~Entity() {}
  virtual void tick() = 0;
};

struct Listener {
  virtual void hear() = 0;
};

namespace game {
struct Monster : Entity, Listener {
  void tick() override { std::puts(name); }
  void hear() override { std::puts(name); }
  const char *name = "orc";
};
} // namespace game

static void watch_shared() {
  auto owner = std::make_shared<game::Monster>();
  Entity *volatile watched = owner.get();
  owner.reset();
  watched->tick();
}

int main(int, char **arguments) {
  game::Monster *volatile monster = new game::Monster;
  Entity *volatile entity = monster;
  Listener *volatile listener = monster;
  entity->tick();
  listener->hear();
  delete entity;
  if (arguments[1][0] == 'f') entity->tick();
  if (arguments[1][0] == 's') listener->hear();
  if (arguments[1][0] == 'm') std::puts(monster->name);
  if (arguments[1][0] == 'w') watch_shared();
}
