// Code that measures the distance between stack addresses gets the answers that it would without vptrsan.
// RUN: %vptrsan_cxx -O0 %s -o %t && %t
// RUN: %vptrsan_cxx -O2 %s -o %t && %t
#include "../support/cases.h"
#include <cstddef>
#include <set>

struct Scope {
  __attribute__((noinline)) Scope() {
    char here;
    const ptrdiff_t distance = reinterpret_cast<char *>(this) - &here;
    is_local = distance > 0 && distance < 4096;
    kept = this;
  }
  bool is_local;
  char name[200];
};

__attribute__((noinline)) static bool is_near(const void *pointer) {
  char here;
  return pointer > &here && reinterpret_cast<size_t>(pointer) - reinterpret_cast<size_t>(&here) < 4096;
}

__attribute__((noinline)) static void enter() {
  const Scope scope;
  REQUIRE(scope.is_local && is_near(scope.name + 199));
}

CASE(on_the_stack) {
  const Scope *on_the_heap = new Scope;
  REQUIRE(!on_the_heap->is_local && !is_near(on_the_heap));
  delete on_the_heap;
  enter();
  if (wrong) peek(kept);
}

static char *base;
__attribute__((noinline)) static long depth_of_initialised() {
  char here = 0;
  return labs(base - &here);
}
__attribute__((noinline)) static long depth_by_pointer() {
  char local;
  const char *here = &local;
  return labs(base - here);
}

VALID(depth_guard) {
  char top = 0;
  kept = base = &top;
  REQUIRE(depth_of_initialised() < 4096 && depth_by_pointer() < 4096);
}

struct RelativePointer {
  void set(int *target) { offset = reinterpret_cast<char *>(target) - reinterpret_cast<char *>(this); }
  __attribute__((noinline)) void store(int value) { *reinterpret_cast<volatile int *>(reinterpret_cast<size_t>(this) + offset) = value; }
  ptrdiff_t offset;
};

VALID(relative_pointer) {
  RelativePointer pointer;
  kept = &pointer;
  int result = 0;
  pointer.set(&result);
  pointer.store(42);
  REQUIRE(*static_cast<volatile int *>(&result) == 42);
}

__attribute__((noinline)) static void aim(RelativePointer *pointer) {
  int target = 0;
  pointer->offset = reinterpret_cast<char *>(&target) - reinterpret_cast<char *>(pointer);
  pointer->store(42);
}

VALID(relative_pointer_to_unread_local) {
  RelativePointer pointer;
  aim(static_cast<RelativePointer *>(kept = &pointer));
}

static std::set<const void *> known;
__attribute__((noinline)) static bool is_known(const void *address) { return known.count(address); }

VALID(sorted_by_address) {
  int local = ten;
  known.insert(&known);
  known.insert(&local);
  REQUIRE(is_known(&local) && is_known(&known));
}
