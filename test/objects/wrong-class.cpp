// A use finds a live object of an unexpected class. The report names the method, both classes and
// the construction. None of it needs RTTI.
// RUN: %vptrsan_cxx -g -O0 %s -o %t.0
// RUN: %vptrsan_cxx -g -O2 -fno-rtti -fvisibility=hidden %s -o %t.2
// DEFINE: %{check} = FileCheck %s --check-prefixes=CHECK,
// DEFINE: %{case} =
// DEFINE: %{run} = not %t.0 %{case} 2>&1 | %{check}%{case} && not %t.2 %{case} 2>&1 | %{check}%{case}
// CHECK: ERROR: VptrSanitizer: type-confusion
#include "../support/expect.h"
#include <new>

namespace game {
struct Entity {
  virtual ~Entity() = default;
  virtual void tick() {}
};
struct Player : Entity {
  virtual void kick() {} // NOLINT(bugprone-virtual-near-miss): it is no misspelt tick.
};
struct Orc : Entity {
  virtual void roar() {}
};
struct Listener {
  virtual void hear() {}
  ~Listener() {}
};
struct Guard : Orc, Listener {};
template <class T, int N> struct Box : Entity {
  virtual void open() {}
};
} // namespace game
using namespace game;

// REDEFINE: %{case} = sibling
// RUN: %{run}
void sibling() {
  Player player;
  hide(&player)->kick(); // The check has now said yes once.
  Entity *orc = hide(new Orc);
  static_cast<Player *>(orc)->kick();
  // sibling:      Virtual call to game::Player::kick() on a game::Orc, which is not a game::Player.
  // sibling-NEXT: #0 {{.*}} sibling() {{.*}}.cpp:[[@LINE-2]]
  // sibling:      The object was constructed by thread T0 here:
  // sibling:      sibling() {{.*}}.cpp:[[@LINE-5]]
}

// REDEFINE: %{case} = short_of_base
// RUN: %{run}
void short_of_base() {
  void *context = hide(new Guard);
  static_cast<Listener *>(context)->hear();
  // short_of_base: Virtual call to game::Listener::hear() on a game::Guard, through a pointer that is 8 bytes before its game::Listener: it is off by a base's offset
  // short_of_base:      game::Guard, 16 bytes
  // short_of_base-NEXT:   +0 base game::Orc
  // short_of_base-NEXT:   +0 base game::Entity
  // short_of_base-NEXT: > {{.*}} +0 vptr <- here
  // short_of_base-NEXT:   +8 base game::Listener
  // short_of_base-NEXT:   +8 vptr
}

// REDEFINE: %{case} = past_base
// RUN: %{run}
void past_base() {
  void *context = hide<Listener>(new Guard);
  static_cast<Guard *>(context)->roar();
  // past_base: Virtual call to game::Orc::roar() on a game::Guard, through a pointer that is 8 bytes past its game::Orc
}

// REDEFINE: %{case} = other_arguments
// RUN: %{run}
void other_arguments() {
  Entity *box = hide(new Box<int, 1>);
  static_cast<Box<int, 2> *>(box)->open();
  // other_arguments: on a game::Box<int, 1>, which is not a game::Box<int, 2>.
}

// REDEFINE: %{case} = slot_reused
// RUN: %{run}
void slot_reused() {
  Player *stale = hide(new (arena) Player);
  stale->~Player();
  new (arena) Orc;
  hide(stale)->kick();
  // slot_reused: This address held a game::Player before, which was destroyed by thread T0 here:
  // slot_reused: slot_reused() {{.*}}.cpp:[[@LINE-4]]
  // slot_reused: The object was constructed
  // slot_reused: slot_reused() {{.*}}.cpp:[[@LINE-5]]
}

// REDEFINE: %{case} = abandoned
// RUN: %{run}
void abandoned() {
  struct Shared : virtual Guard {
    virtual void share() {}
    long count = 0;
  };
  hide(new (arena) Shared)->share();
  void *second = hide(new (arena) Shared);
  static_cast<Player *>(second)->kick();
  // abandoned: The object was constructed
  // abandoned: abandoned() {{.*}}.cpp:[[@LINE-3]]
}

// REDEFINE: %{case} = not_yet_derived
// RUN: %{run}
void not_yet_derived() {
  struct Early : Entity {
    Early() { static_cast<Player *>(hide<Entity>(this))->kick(); }
  };
  hide(new Early);
  // not_yet_derived: on an Early, which is not a game::Player.
}

// REDEFINE: %{case} = delete_as_base
// RUN: %{run}
void delete_as_base() {
  delete hide<Listener>(new Guard);
  // delete_as_base: Delete, through a pointer to game::Listener, of a game::Guard. This runs only game::Listener's destructor: it is not virtual, or this is delete[].
}

// REDEFINE: %{case} = array_as_base
// RUN: %{run}
void array_as_base() {
  delete[] hide<Entity>(new Orc[2]);
  // array_as_base: Delete, through a pointer to game::Entity, of a game::Orc. This runs only
}

// RUN: %t.0 valid 2>&1 | count 0
// RUN: %t.2 valid 2>&1 | count 0
void valid() {
  void *context = hide<Listener>(new Guard);
  auto *guard = static_cast<Guard *>(static_cast<Listener *>(context));
  guard->hear();
  guard->roar();
  delete hide<Entity>(guard);
  delete[] hide(new Orc[2]);
}

int main(int argc, char **argv) {
  RUN_IF_NAMED(sibling);
  RUN_IF_NAMED(short_of_base);
  RUN_IF_NAMED(past_base);
  RUN_IF_NAMED(other_arguments);
  RUN_IF_NAMED(slot_reused);
  RUN_IF_NAMED(abandoned);
  RUN_IF_NAMED(not_yet_derived);
  RUN_IF_NAMED(delete_as_base);
  RUN_IF_NAMED(array_as_base);
  RUN_IF_NAMED(valid);
}
