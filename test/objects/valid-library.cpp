// The standard library builds, moves and destroys objects in its own ways. So do threads and exit.
// RUN: %vptrsan_cxx -std=c++20 -O0 -fvptrsan-check=members,casts %s -o %t && %t 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -std=c++20 -O2 %s -o %t && %t 2>&1 | FileCheck %s
// CHECK-NOT: {{.}}
// CHECK: all is well
// CHECK-NOT: {{.}}
#include "../support/expect.h"
#include <any>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <sstream>
#include <variant>

struct Shape : std::enable_shared_from_this<Shape> {
  virtual ~Shape() = default;
  virtual int sides() const { return 0; }
};
struct Square : Shape {
  int sides() const override { return 4; }
};
struct Small { // It fits the small buffers of function and any.
  virtual int operator()() const { return 1; }
};
struct Failure : std::runtime_error, virtual Shape {
  Failure() : runtime_error("failure") {} // NOLINT(bugprone-throw-keyword-missing): it is a base.
};
struct Sink : private std::streambuf, std::ostream {
  Sink() : std::ostream(this) {}
  int overflow(int c) override { return count++, c; }
  int count = 0;
};

void holders() {
  std::function<int()> a = Small(), b = [square = Square()] { return hide(&square)->sides(); };
  a.swap(b);
  EXPECT(a() == 4 && b() == 1);
  std::any small = Small(), large = Square();
  small.swap(large);
  EXPECT((*hide(std::any_cast<Small>(&large)))() == 1);
  std::variant<Square, Small, long> left, right = Small();
  left.swap(right);
  left = 3L;
  left = right;
  EXPECT(hide(&std::get<Square>(left))->sides() == 4);
  std::optional<Square> some(std::in_place), none;
  some.swap(none);
  EXPECT(hide(&*none)->sides() == 4);
  std::weak_ptr<Shape> weak = std::make_shared<Square>()->shared_from_this();
  EXPECT(weak.expired());
  const std::shared_ptr<void> erased = std::make_shared<Square[]>(3);
  std::vector<Square> squares(3);
  squares.insert(squares.begin(), 5, Square());
  squares.erase(squares.begin());
  EXPECT(hide(&squares.back())->sides() == 4);
}

void streams_and_errors() {
  Sink sink;
  sink << 123;
  EXPECT(sink.count == 3);
  std::stringstream first("7");
  const std::unique_ptr<std::istream> moved = std::make_unique<std::stringstream>(std::move(first));
  EXPECT(moved->get() == '7');
  try {
    std::async(std::launch::async, [] { std::throw_with_nested(Failure()); }).get();
  } catch (const std::exception &error) {
    EXPECT(error.what()[0] == 'f' && dynamic_cast<const Shape &>(error).sides() == 0);
  }
}

// Each is destroyed before the one that it uses.
struct User : Shape {
  explicit User(const Shape &used) : used(used) {}
  ~User() override { EXPECT(used.sides() == 4); }
  const Shape &used;
};
const Square &singleton() {
  static const Square square;
  return square;
}
const User global_user(singleton());

void use_thread_locals() {
  thread_local const Square square;
  thread_local const User user(square), user_of_static(singleton());
}

// A thread that is still making and using objects while the process exits.
void work_for_ever(const Shape *immortal) {
  for (;;) EXPECT(std::make_unique<User>(*immortal)->sides() == 0);
}

int main() {
  holders();
  streams_and_errors();
  for (int i = 0; i < 3; i++) std::thread(use_thread_locals).join();
  use_thread_locals();
  static const Shape *const immortal = new Square;
  std::thread(work_for_ever, immortal).detach();
  std::puts("all is well");
}
