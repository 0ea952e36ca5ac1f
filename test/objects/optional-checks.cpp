// -fvptrsan-check=members and casts report what working code often gets away with.
// RUN: %vptrsan_cxx -g -O2 %s -o %t.off
// RUN: %vptrsan_cxx -g -O0 -fvptrsan-check=members,casts %s -o %t.0
// RUN: %vptrsan_cxx -g -O2 -fvptrsan-check=members,casts -fno-rtti %s -o %t.2
// DEFINE: %{case} =
// DEFINE: %{check} = FileCheck %s --check-prefix=%{case}
// DEFINE: %{reported} = not %t.0 %{case} 2>&1 | %{check} && not %t.2 %{case} 2>&1 | %{check}
// DEFINE: %{run} = %t.off %{case} && %{reported}
#include "../support/expect.h"
#include <new>

struct Entity {
  virtual ~Entity() = default;
  int id() const { return 1; }
  template <class T> T as() const { return 1; }
};
struct Named {
  virtual ~Named() = default;
};
struct Player : Entity {
  int score() const { return 2; }
};
struct Orc : Entity {};
struct Merchant : Named, Entity {};
Orc orc;

// REDEFINE: %{case} = dead_member
// RUN: %{reported} && not %t.off %{case} 2>&1 | %{check}
void dead_member() {
  Entity *entity = hide(new (arena) Orc);
  entity->~Entity();
  entity->id();
  // dead_member:      ERROR: VptrSanitizer: use-after-destroy
  // dead_member:      Call to Entity::id() on an Orc that was destroyed.
  // dead_member-NEXT: #0 {{.*}}.cpp:[[@LINE-3]]
}

// REDEFINE: %{case} = dead_template
// RUN: %{reported} && not %t.off %{case} 2>&1 | %{check}
void dead_template() {
  Entity *entity = hide(new (arena) Orc);
  entity->~Entity();
  entity->as<long>();
  // dead_template: Call to Entity::as() on an Orc that was destroyed.
}

// REDEFINE: %{case} = wrong_member
// RUN: %{run}
void wrong_member() {
  static_cast<Player *>(hide<void>(&orc))->score();
  // wrong_member: Call to Player::score() on an Orc, which is not a Player.
}

// REDEFINE: %{case} = pointer
// RUN: %{run}
void pointer() {
  hide(static_cast<Player *>(hide<Entity>(&orc)));
  // pointer:      ERROR: VptrSanitizer: type-confusion
  // pointer:      Downcast to Player of an Orc, which is not a Player.
  // pointer-NEXT: #0 {{.*}}.cpp:[[@LINE-3]]
}

// REDEFINE: %{case} = reference
// RUN: %{run}
void reference() {
  hide(&(Merchant &)*hide<Entity>(&orc));
  // reference: Downcast to Merchant of an Orc, which is not a Merchant.
}

// REDEFINE: %{case} = in_lambda
// RUN: %{run}
void in_lambda() {
  [](Entity *entity) { return static_cast<Player *>(entity); }(hide(&orc));
  // in_lambda: Downcast to Player of an Orc
}

// REDEFINE: %{case} = in_template
// RUN: %{run}
template <class T> constexpr T *down(Entity *entity) { return static_cast<T *>(entity); }
void in_template() {
  down<Orc>(hide(&orc));
  down<Player>(hide(&orc));
  // in_template: Downcast to Player of an Orc
}

// REDEFINE: %{case} = in_initializer
// RUN: %{run}
struct Holder {
  Player *player = static_cast<Player *>(hide<Entity>(&orc));
};
void in_initializer() {
  Holder holder;
  // in_initializer: Downcast to Player of an Orc
}

int main(int argc, char **argv) {
  RUN_IF_NAMED(dead_member);
  RUN_IF_NAMED(dead_template);
  RUN_IF_NAMED(wrong_member);
  RUN_IF_NAMED(pointer);
  RUN_IF_NAMED(reference);
  RUN_IF_NAMED(in_lambda);
  RUN_IF_NAMED(in_template);
  RUN_IF_NAMED(in_initializer);
}
