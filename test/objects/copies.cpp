// Some copies of one object over another count as moves. The others are reported, with the copy as the cause.
// RUN: %vptrsan_cxx -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s -o %t && %t | FileCheck %s
#include "../support/cases.h"
#include <new>

struct Command {
  virtual int run() { return 0; }
};
struct Clear : Command {
  int run() override { return 1; }
};
struct Text : Command {
  int run() override { return length; }
  long length = 3;
  char letters[251] = "abc";
};
struct Timer {
  virtual ~Timer() = default;
  virtual void fire() {}
};

alignas(Text) static char queue[sizeof(Text)];
template <class T> static T *first() { return kept = queue, static_cast<T *>(kept); }

CASE(used_part_of_an_array) {
  new (queue) Clear;
  REQUIRE(first<Command>()->run() == 1);
  Text text;
  // Only a copy to a pointer of class type claims to replace the object.
  if (wrong)
    memcpy(static_cast<void *>(first<Command>()), static_cast<void *>(&text), ten);
  else
    memcpy(queue, static_cast<void *>(&text), ten + 9);
  REQUIRE(first<Command>()->run() == 3);
}
// CHECK-LABEL: case used_part_of_an_array:
// CHECK: ERROR: VptrSanitizer: vptr-corrupted

CASE(of_a_destroyed_object) {
  new (queue) Timer;
  auto *other = new (queue + 64) Timer;
  if (wrong) other->~Timer();
  memcpy(queue, first<char>() + 64, ten + 6);
  first<Timer>()->fire();
}
// CHECK-LABEL: case of_a_destroyed_object:
// CHECK: A destroyed object was copied over this one
// CHECK: copies.cpp:[[@LINE-5]]
