// Uninstrumented code may change a container that has poison. That is no error, although it builds
// the new elements with instrumented constructors before it stores the new size.
// RUN: %plain_cxx -O2 -DPLAIN -c %s -o %t.o && %vptrsan_cxx -g -O0 %s %t.o -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s %t.o -o %t && %t | FileCheck %s
// RUN: %plain_cxx -O0 -DPLAIN -c %s -o %t.o && %vptrsan_cxx -g -O0 %t.o %s -o %t && %t | FileCheck %s
// RUN: %plain_cxx -O0 -DPLAIN -stdlib=libc++ -fPIC -shared %s -o %t.so
// RUN: %vptrsan_cxx -g -O2 -stdlib=libc++ %s %t.so -o %t && %t | FileCheck %s
#include <any>
#include <deque>
#include <functional>
#include <string>
#include <vector>

struct Body {
  Body() { reset(); }
  void reset();
  long mass, charge;
};
struct Shape {
  virtual int corners() const { return 4; }
};
struct Label {
  virtual ~Label();
  long id = 1;
};
struct World {
  std::vector<std::function<int()>> handlers;
  std::vector<std::any> values;
  std::vector<Label> labels;
  std::vector<Body> bodies;
  std::vector<Shape> shapes;
  std::vector<char> bytes;
  std::vector<std::string> names, blanks;
  std::deque<long> queue;
  std::string log;
};
void populate(World &world);
void subscribe(World &world, const std::function<int()> &handler, const std::any &value);
std::vector<long> takeAndGrow(std::vector<long> &from);
void runLoop(void (*callback)(int), int argument);
void runHandler(const std::function<int()> &handler);

#ifdef PLAIN
void subscribe(World &world, const std::function<int()> &handler, const std::any &value) {
  world.handlers.push_back(handler);
  world.values.push_back(value);
  world.labels.emplace_back();
  world.labels.pop_back();
}
void populate(World &world) {
  for (int i = 0; i < 300; i++) {
    world.bodies.emplace_back();
    world.shapes.emplace_back();
    world.queue.push_front(i);
    world.queue.push_back(i);
    world.log += "entry";
    world.blanks.emplace_back();
    world.names.emplace_back(i % 12, 'n');
  }
  world.bytes.insert(world.bytes.end(), world.log.begin(), world.log.end());
}
std::vector<long> takeAndGrow(std::vector<long> &from) {
  std::vector<long> taken = std::move(from);
  taken.resize(50);
  return taken;
}
void runLoop(void (*callback)(int), int argument) {
  callback(argument);
  callback(0);
}
void runHandler(const std::function<int()> &handler) {
  [[maybe_unused]] const volatile int result = handler();
}
#else
#include "../support/cases.h"

void Body::reset() { mass = charge = 1; }

VALID(populated) {
  World world;
  world.bodies.reserve(1000), world.shapes.reserve(1000), world.bytes.reserve(9000), world.log.reserve(9000);
  world.names.reserve(1000), world.queue.resize(10), world.queue.pop_front();
  populate(world);
  for (int i = 299; i >= 0; i--)
    REQUIRE(world.shapes[i].corners() == 4 && world.bodies[i].charge == 1 && world.queue[i] == 299 - i);
  REQUIRE(world.bytes[1499] == 'y' && strlen(world.log.c_str()) == 1500);
}

Label::~Label() { sink = id != 0; }

VALID(built_through_pointers) {
  for (const bool is_large : {false, true}) {
    World world;
    world.handlers.reserve(8), world.values.reserve(8), world.labels.reserve(8);
    const std::vector<int> captured(3);
    if (is_large)
      subscribe(world, [captured] { return captured[2] + 10; }, captured);
    else
      subscribe(world, [number = ten] { return number; }, 5);
    REQUIRE(world.handlers[0]() == 10 && world.values[0].has_value());
  }
}

VALID(removed_unseen) {
  for (const size_t capacity : {300, 1000}) {
    World popped, erased;
    popped.blanks.reserve(capacity), erased.blanks.reserve(capacity);
    populate(popped), populate(erased);
    popped.blanks.pop_back();
    erased.blanks.erase(erased.blanks.end() - 1);
  }
}

VALID(moved_away) {
  std::vector<long> v;
  v.reserve(100);
  REQUIRE(takeAndGrow(v)[49] == 0);
}

CASE(still_checked) {
  World world;
  world.bodies.reserve(1000);
  populate(world);
  world.bodies.pop_back();
  sink = world.bodies[298 + wrong].mass;
}
// CHECK-LABEL: case still_checked:
// CHECK: ERROR: VptrSanitizer: container-overflow

CASE(in_callback) {
  runLoop([](int extra) {
    std::vector<long> v(4);
    v.pop_back();
    sink = v[2 + extra];
  },
          wrong);
}
// CHECK-LABEL: case in_callback:
// CHECK: ERROR: VptrSanitizer: container-overflow

CASE(in_function_object) {
  std::vector<long> v(4);
  v.pop_back();
  runHandler([&] { return static_cast<int>(v[2 + wrong]); });
}
// CHECK-LABEL: case in_function_object:
// CHECK: ERROR: VptrSanitizer: container-overflow
#endif
