// Each way to use a destroyed object is stopped, and named for what it is.
// RUN: %vptrsan_cxx -std=c++20 -g -O0 %s -o %t.0
// RUN: %vptrsan_cxx -std=c++20 -g -O2 %s -o %t.2
// DEFINE: %{case} =
// DEFINE: %{check} = FileCheck %s --check-prefix=%{case}
// DEFINE: %{run} = not %t.0 %{case} 2>&1 | %{check} && not %t.2 %{case} 2>&1 | %{check}
#include "../support/expect.h"
#include <new>
#include <typeinfo>

struct Root { // No destructor of its own ends this one's vptr.
  virtual int depth() { return 0; }
  long id = 1;
};
struct Entity : virtual Root {
  virtual ~Entity() {}
  virtual int tick() { return 1; }
};
struct Orc final : Entity {
  int tick() override { return 2; }
};

Orc *destroyed() {
  Orc *orc = new (arena) Orc;
  orc->~Orc();
  return hide(orc);
}

// REDEFINE: %{case} = member_pointer
// RUN: %{run}
void member_pointer() {
  Entity *entity = destroyed();
  (entity->*&Entity::tick)();
  // member_pointer: ERROR: VptrSanitizer: use-after-destroy
  // member_pointer: Call through a pointer to a virtual member on an Orc that was destroyed.
}

// REDEFINE: %{case} = final_class
// RUN: %{run}
void final_class() {
  destroyed()->tick();
  // final_class: Virtual call to Orc::tick() on an Orc that was destroyed.
}

// REDEFINE: %{case} = type_id
// RUN: %{run}
void type_id() {
  Entity *entity = destroyed();
  std::puts(typeid(*entity).name());
  // type_id: typeid of an Orc that was destroyed.
}

// REDEFINE: %{case} = cast
// RUN: %{run}
void cast() {
  hide(dynamic_cast<Orc *>(static_cast<Entity *>(destroyed())));
  // cast: dynamic_cast of an Orc that was destroyed.
}

// REDEFINE: %{case} = to_virtual_base
// RUN: %{run}
void to_virtual_base() {
  hide(&static_cast<Entity *>(destroyed())->id);
  // to_virtual_base: Access to a virtual base of an Orc that was destroyed.
}

// REDEFINE: %{case} = from_virtual_base
// RUN: %{run}
void from_virtual_base() {
  Orc *orc = new (arena) Orc;
  Root *root = hide(orc);
  orc->~Orc();
  root->depth();
  // from_virtual_base: Virtual call to Root::depth() on an Orc that was destroyed.
  // from_virtual_base: The object was destroyed
  // from_virtual_base: from_virtual_base() {{.*}}.cpp:[[@LINE-4]]
}

// REDEFINE: %{case} = global_delete
// RUN: %{run}
void global_delete() {
  Entity *entity = hide(new Orc);
  ::delete entity;
  ::delete hide(entity);
  // global_delete:      ERROR: VptrSanitizer: double-delete
  // global_delete:      Delete of an Orc that was already deleted.
  // global_delete-NEXT: #0 {{.*}}.cpp:[[@LINE-3]]
}

// REDEFINE: %{case} = reentrant
// RUN: %{run}
struct Child : Entity {
  ~Child() override { delete owner; }
  Entity *owner = nullptr;
};
void reentrant() {
  auto *child = hide(new Child);
  child->owner = child;
  delete child;
  // reentrant: ERROR: VptrSanitizer: double-delete
  // reentrant: of a Child whose destructor is already running.
  // reentrant: Its destruction was begun
  // reentrant: reentrant() {{.*}}.cpp:[[@LINE-4]]
}

// REDEFINE: %{case} = half_built
// RUN: %{run}
Entity *subscriber;
struct Subscribed : Entity {
  Subscribed() { subscriber = this; }
};
struct Failing : Subscribed {
  Failing() { throw 1; }
};
void half_built() {
  EXPECT_THROW(new (arena) Failing);
  hide(subscriber)->tick();
  // half_built: Virtual call to Entity::tick() on a Failing that was destroyed.
}

// The compiler can give Quiet the very destructor of its first base, which is smaller.
// REDEFINE: %{case} = borrowed_destructor
// RUN: %{run}
struct Loud {
  virtual ~Loud() { std::puts("gone"); }
};
struct Quiet : Loud, Root {};
void borrowed_destructor() {
  Quiet *quiet = hide(new (arena) Quiet);
  Root *root = hide(quiet);
  quiet->~Quiet();
  root->depth();
  // borrowed_destructor: Virtual call to Root::depth() on a Quiet that was destroyed.
}

// REDEFINE: %{case} = pooled_without_destructor
// RUN: %{run}
struct First {
  virtual void first() {}
};
struct Pooled final : First, Root {
  static void *operator new(size_t) { return arena; }
  static void operator delete(void *) {}
};
void pooled_without_destructor() {
  auto *pooled = new Pooled;
  Root *root = hide(pooled);
  delete pooled;
  root->depth();
  // pooled_without_destructor: Virtual call to Root::depth() on a Pooled that was destroyed.
}

int main(int argc, char **argv) {
  RUN_IF_NAMED(member_pointer);
  RUN_IF_NAMED(final_class);
  RUN_IF_NAMED(type_id);
  RUN_IF_NAMED(cast);
  RUN_IF_NAMED(to_virtual_base);
  RUN_IF_NAMED(from_virtual_base);
  RUN_IF_NAMED(global_delete);
  RUN_IF_NAMED(reentrant);
  RUN_IF_NAMED(half_built);
  RUN_IF_NAMED(borrowed_destructor);
  RUN_IF_NAMED(pooled_without_destructor);
}
