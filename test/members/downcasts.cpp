// A wrong downcast is reported where it is used for a member that the object does not have.
// RUN: %vptrsan_cxx -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s -o %t && %t | FileCheck %s
#include "../support/cases.h"
#include "Inputs/pools.h"

struct Event {
  virtual ~Event() = default;

protected:
  int tag = 1;
};
struct Chat : Event {
  int letters = 2;
};
struct Trade : Event {
  int gold = 3;
  int kind() const { return tag; }
};
template <class T> __attribute__((noinline)) T *as(Event *event) { return static_cast<T *>(event); }

CASE(cast_in_another_function) {
  Chat chat;
  Trade *trade = as<Trade>(&chat);
  REQUIRE(trade->kind() == 1 && hidden(&chat)->letters == 2);
  if (wrong) trade->gold = ten;
  kept = trade;
}
// CHECK-LABEL: case cast_in_another_function:
// CHECK: ERROR: VptrSanitizer: type-confusion
// CHECK: Write to Trade::gold in a Chat, which is not a Trade.
// CHECK: The pointer was cast down to Trade
// CHECK-NEXT: #0 {{.*}} as<Trade>
// CHECK: The object was constructed

struct Listener {
  virtual void notify() {}
  long calls = 0;
};
struct Window : Listener, Event {
  long width = 4;
};

CASE(through_a_second_base) {
  Window window;
  struct Padded : Event {
    long room[4] = {};
  } other;
  sink = as<Window>(wrong ? static_cast<Event *>(&other) : &window)->width;
}
// CHECK-LABEL: case through_a_second_base:
// CHECK: Read of Window::width in a {{.*}}Padded, which is not a Window.

VALID(cast_of_no_object) {
  static long sentinel[4];
  kept = as<Trade>(reinterpret_cast<Event *>(sentinel));
  kept = as<Trade>(reinterpret_cast<Event *>(-16));
  kept = as<Trade>(nullptr);
}

template <class T> struct Registered {
  Registered() { kept = static_cast<T *>(this); }
  virtual ~Registered() = default;
};
struct Counter {
  Counter() { reset(); }
  __attribute__((noinline)) void reset() { count = 5; }
  int count;
};
struct Service : Registered<Service>, Counter {
  int port = count;
};

VALID(cast_before_the_other_bases_are_built) {
  Service service;
  REQUIRE(static_cast<Service *>(kept)->port == 5);
}
