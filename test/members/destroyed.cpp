// Each use of a destroyed object is reported with its member, its class and its history.
// RUN: %vptrsan_cxx -std=c++20 -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -std=c++20 -g -O2 -fno-strict-aliasing %s -o %t && %t | FileCheck %s
#include "../support/cases.h"
#include "Inputs/pools.h"
#include <coroutine>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <variant>
#include <vector>

struct Position {
  float x = 0, y = 0;
};
struct Session {
  long id = 1;
  Position at;
  std::string name;
  unsigned flag : 1 = 0;
  int scores[4] = {};
  void greet() { sink = 1; }
};

CASE(read_in_a_pool) {
  static LinkedPool<Session> pool;
  Session *session = hidden(pool.create());
  if (wrong) pool.destroy(session);
  sink = session->scores[ten - 8];
}
// CHECK-LABEL: case read_in_a_pool:
// CHECK: ERROR: VptrSanitizer: use-after-destroy
// CHECK: Read of Session::scores in a Session that was destroyed.
// CHECK-NEXT: #0 {{.*}}destroyed.cpp:[[@LINE-5]]
// CHECK: The object was destroyed by thread T0
// CHECK: destroyed.cpp:[[@LINE-8]]
// CHECK: The object was constructed by thread T0
// CHECK: destroyed.cpp:[[@LINE-11]]
// CHECK: > {{.*}} Session::scores (int[4]) <- here

// The string's functions are in the C++ library. An optimised build inlines only some of them.
__attribute__((noinline, minsize)) static void rename(Session *session) { session->name += "x"; }
CASE(library_function_on_a_member) {
  static ListedPool<Session> pool;
  Session *session = hidden(pool.create());
  if (wrong) pool.destroy(session);
  rename(session);
}
// CHECK-LABEL: case library_function_on_a_member:
// CHECK: ERROR: VptrSanitizer: use-after-destroy
// CHECK: in rename(

CASE(write_to_a_nested_member) {
  static ListedPool<Session> pool;
  Session *session = hidden(pool.create());
  if (wrong) pool.destroy(session);
  hidden(session)->at.y = 2;
}
// CHECK-LABEL: case write_to_a_nested_member:
// CHECK: Write to Session::at in a Session that was destroyed.

CASE(write_to_a_bit_field) {
  static ListedPool<Session> pool;
  Session *session = hidden(pool.create());
  if (wrong) pool.destroy(session);
  hidden(session)->flag = 1;
}
// CHECK-LABEL: case write_to_a_bit_field:
// CHECK: Write to Session::flag in a Session that was destroyed.

CASE(call_that_touches_nothing) {
  static LinkedPool<Session> pool;
  Session *session = hidden(pool.create());
  if (wrong) pool.destroy(session);
  hidden(session)->greet();
}
// CHECK-LABEL: case call_that_touches_nothing:
// CHECK: Call to Session::greet() on a Session that was destroyed.

CASE(reference_to_a_member) {
  static LinkedPool<Session> pool;
  Session *session = hidden(pool.create());
  std::string *name = hidden(&session->name);
  if (wrong) pool.destroy(session);
  sink = name->size();
}
// CHECK-LABEL: case reference_to_a_member:
// CHECK: Session::name in a Session that was destroyed.

CASE(string_in_an_optional) {
  std::optional<std::string> title = "lord";
  std::string &text = *title;
  if (wrong) title.reset();
  sink = text.size();
}
// CHECK-LABEL: case string_in_an_optional:
// CHECK: std::{{.*}}string{{.*}} that was destroyed.

CASE(write_into_a_variant) {
  std::variant<long, Session> either = Session();
  Session &session = std::get<Session>(either);
  if (wrong) either = 5;
  sink = hidden(&session)->scores[0];
}
// CHECK-LABEL: case write_into_a_variant:
// CHECK: Session::scores in a Session that was destroyed.

CASE(popped_element) {
  std::vector<Session> sessions(2);
  Session *last = hidden(&sessions.back());
  if (wrong) sessions.pop_back();
  last->id = 3;
  kept = last;
}
// CHECK-LABEL: case popped_element:
// CHECK: Write to Session::id in a Session that was destroyed.

CASE(kept_by_a_weak_pointer) {
  auto owner = std::make_shared<Session>();
  const std::weak_ptr<Session> watcher = owner;
  Session *session = hidden(owner.get());
  if (wrong) owner.reset();
  sink = session->id;
}
// CHECK-LABEL: case kept_by_a_weak_pointer:
// CHECK: Read of Session::id in a Session that was destroyed.

CASE(destroyed_by_another_thread) {
  static LinkedPool<Session> pool;
  Session *session = hidden(pool.create());
  std::thread([=] { if (wrong) pool.destroy(session); }).join();
  sink = session->scores[0];
}
// CHECK-LABEL: case destroyed_by_another_thread:
// CHECK: The object was destroyed by thread T1

struct Named {
  virtual ~Named() = default;
  int name = 1;
};
struct Walker : virtual Named {
  int steps = 2;
};
struct Swimmer : virtual Named {
  int strokes = 3;
};
struct Duck : Walker, Swimmer {};

CASE(destroyed_through_a_second_base) {
  alignas(Duck) static char slot[sizeof(Duck)];
  Duck *duck = new (slot) Duck;
  Walker *walker = hidden(duck);
  if (wrong) hidden<Swimmer>(duck)->~Swimmer();
  sink = walker->steps;
}
// CHECK-LABEL: case destroyed_through_a_second_base:
// CHECK: Read of Walker::steps in a Duck that was destroyed.

struct Counted {
  int count = 0;
  ~Counted() { sink = 0; }
};

CASE(delete_after_destructor) {
  Counted *counted = hidden(new Counted);
  if (wrong) counted->~Counted();
  delete hidden(counted);
}
// CHECK-LABEL: case delete_after_destructor:
// CHECK: ERROR: VptrSanitizer: double-delete
// CHECK: Destructor call on a Counted that was already destroyed.

struct Bullet {
  alignas(16) static inline char slot[16];
  static void *operator new(size_t) { return slot; }
  static void operator delete(void *) {}
  long damage = 1;
};

CASE(deleted_twice_into_a_pool) {
  Bullet *bullet = hidden(new Bullet);
  if (wrong) delete bullet;
  delete hidden(bullet);
}
// CHECK-LABEL: case deleted_twice_into_a_pool:
// CHECK: ERROR: VptrSanitizer: double-delete

struct Timer {
  std::vector<int> *log = nullptr;
  ~Timer() {
    if (log) sink = log->size();
  }
};
struct Zone {
  std::unique_ptr<Timer> timer = std::make_unique<Timer>();
  std::vector<int> log;
};

CASE(member_that_the_owner_has_destroyed) {
  Zone zone;
  if (wrong) zone.timer->log = &zone.log;
}
// CHECK-LABEL: case member_that_the_owner_has_destroyed:
// CHECK: that its owner's destructor has already destroyed.

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

static Task serve(int wrong) {
  for (int round = 0; round < 2; round++) {
    std::optional<Session> session(std::in_place);
    const Session &current = *session;
    co_await std::suspend_always();
    if (wrong && round) session.reset();
    sink = hidden(&current)->id;
  }
}

CASE(in_a_coroutine) {
  const Task task = serve(wrong);
  task.handle();
  task.handle();
}
// CHECK-LABEL: case in_a_coroutine:
// CHECK: Read of Session::id in a Session that was destroyed.

static void end_session(Session *session) { session->~Session(); }
static void print_id(Session *session) { sink = session->id; }

CASE(passed_to_a_function_that_reads_it) {
  alignas(Session) static char slot[sizeof(Session)];
  Session *session = hidden(new (slot) Session);
  if (wrong) end_session(session);
  print_id(session);
  new (session) Session;
}
// CHECK-LABEL: case passed_to_a_function_that_reads_it:
// CHECK: Read of Session::id in a Session that was destroyed.

struct Triple {
  ~Triple() { sink = 0; }
  int a = 1, b = 2, c = 3;
};

CASE(after_a_store_to_its_neighbour) {
  std::vector<Triple> triples(2);
  Triple *second = hidden(&triples[1]);
  if (wrong) triples.pop_back();
  hidden(&triples[0])->c = 4;
  sink = hidden(second)->a;
}
// CHECK-LABEL: case after_a_store_to_its_neighbour:
// CHECK: Read of Triple::a in a Triple that was destroyed.

CASE(one_of_two_members) {
  static LinkedPool<Session> pool;
  Session *session = hidden(pool.create());
  if (wrong) pool.destroy(session);
  sink = ten == 10 ? session->at.y : session->at.x;
}
// CHECK-LABEL: case one_of_two_members:
// CHECK: Read of Session::at in a Session that was destroyed.

struct Flags {
  ~Flags() { sink = 0; }
  unsigned level : 5 = 1;
  long rest = 0;
};

CASE(first_bit_field) {
  std::optional<Flags> flags(std::in_place);
  Flags *stale = hidden(&*flags);
  if (wrong) flags.reset();
  sink = stale->level;
}
// CHECK-LABEL: case first_bit_field:
// CHECK: Read of Flags::level in a Flags that was destroyed.

struct Watcher {
  ~Watcher() { sink = watched ? watched->b : 0; }
  Triple *watched = nullptr;
};

CASE(element_that_the_owner_has_destroyed) {
  struct Row {
    Watcher watcher;
    Triple cells[3];
  } row;
  if (wrong) hidden(&row)->watcher.watched = &row.cells[1];
}
// CHECK-LABEL: case element_that_the_owner_has_destroyed:
// CHECK: Read of Triple::b in a Triple that its owner's destructor has already destroyed.

CASE(member_used_by_a_virtual_base) {
  struct Shared : virtual Watcher {
    Triple cell;
  } shared;
  if (wrong) hidden(&shared)->watched = &shared.cell;
}
// CHECK-LABEL: case member_used_by_a_virtual_base:
// CHECK: Read of Triple::b in a Triple that its owner's destructor has already destroyed.

struct Colour {
  ~Colour() { sink = 0; }
  unsigned char red = 1, green = 2, blue = 3;
};

CASE(at_an_odd_address) {
  std::vector<Colour> colours(2);
  Colour *second = hidden(&colours[1]);
  if (wrong) colours.pop_back();
  hidden(&colours[0])->blue = 4;
  sink = hidden(second)->green;
}
// CHECK-LABEL: case at_an_odd_address:
// CHECK: Read of Colour::green in a Colour that was destroyed.
