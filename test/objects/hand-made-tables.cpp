// A table of functions on the heap may serve as a vtable. Damage is still reported after one call has passed.
// RUN: %vptrsan_cxx -O0 -g %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -O2 -g %s -o %t && %t | FileCheck %s
#include "../support/cases.h"

struct Service {
  virtual int first() = 0;
  virtual int second() = 0;
};

using Slot = int (*)(void *);
static int one(void *) { return 1; }
static int two(void *) { return 2; }

__attribute__((noinline)) static int use(Slot **object) {
  auto *service = static_cast<Service *>(kept = object);
  return 10 * service->first() + service->second();
}

CASE(slot_changes) {
  Slot *table = new Slot[2]{one, two};
  for (int i = 0; i < 3; i++) REQUIRE(use(&table) == 12);
  table[1] = wrong ? reinterpret_cast<Slot>(table) : one;
  REQUIRE(use(&table) == 11);
  delete[] table;
}
// CHECK-LABEL: case slot_changes:
// CHECK: ERROR: VptrSanitizer: not-an-object
// CHECK: Virtual call to Service::second()

CASE(object_is_freed) {
  Slot table[] = {one, two}, **object = new Slot *(table);
  for (int i = 0; i < 3; i++) REQUIRE(use(object) == 12);
  delete object;
  if (wrong) use(object);
}
// CHECK-LABEL: case object_is_freed:
// CHECK: ERROR: VptrSanitizer: heap-use-after-free

CASE(table_is_freed) {
  Slot *table = new Slot[2]{one, two};
  for (int i = 0; i < 3; i++) REQUIRE(use(&table) == 12);
  delete[] table;
  if (wrong) use(&table);
}
// CHECK-LABEL: case table_is_freed:
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
// CHECK: 0 bytes inside a 16-byte block, freed by
