// These cases use rare but valid features of the language. None may be reported, or change meaning.
// RUN: %vptrsan_cxx -std=c++23 -w -O0 -fvptrsan-check=members,casts %s -o %t && %t 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -std=c++23 -w -O2 -g %s -o %t && %t 2>&1 | FileCheck %s
// RUN: %vptrsan_cxx -std=c++23 -w -O2 -fstrict-vtable-pointers -fno-rtti %s -o %t && %t 2>&1 | FileCheck %s
// CHECK-NOT: {{.}}
// CHECK: all is well
// CHECK-NOT: {{.}}
#include "../support/expect.h"
#include <coroutine>
#include <cstdarg>
#include <new>

struct Shape {
  constexpr virtual ~Shape() = default;
  constexpr virtual int sides() const { return 0; }
};
struct Square : Shape {
  constexpr int sides() const override { return 4; }
  constexpr int corners() const { return 4; }
};
struct Named {
  virtual ~Named() {}
  virtual int letters() { return 5; }
};

namespace constructors {
struct Base : virtual Shape {
  explicit Base(int n) : n(n) {
    if (hide(this)->sides() + n < 0) throw n;
  }
  Base(const char *format, ...) : Base(format[0]) {} // Inheriting this expands it in place.
  template <class T> Base(T, T) : Base(2) { throw 1; }
  int n;
};
struct Heir : Named, Base {
  using Base::Base;
  int sides() const override { return n; }
  Square member;
};
struct Guarded : Heir {
  Guarded() try : Heir(-1) {
  } catch (int) {
  }
};
struct Throwing : Named {
  struct Part : Base {
    Part() : Base(1) {}
  } part;
};
struct Loud {
  virtual ~Loud() noexcept(false) { throw 2; }
};

void run() {
  EXPECT(hide<Shape>(&static_cast<Shape &>(*hide(new (arena) Heir("a", 1))))->sides() == 'a');
  EXPECT_THROW(new (arena) Heir(1, 2));
  EXPECT_THROW(Guarded());
  EXPECT(hide(new (arena) Heir(3))->sides() == 3);
  EXPECT_THROW(delete hide(new Loud));
  EXPECT_THROW(hide(new (arena) Loud)->~Loud());
  EXPECT(hide(new (arena) Throwing)->part.sides() == 0);
  EXPECT_THROW((new Heir[3]{Heir(1), Heir(2), Heir(-1)}));
}
} // namespace constructors

namespace endings {
struct Counted : Named, Shape {
  void release() {
    if (!--references) delete this;
  }
  ~Counted() override { EXPECT(hide<Shape>(this)->sides() == 0); }
  int references = 2;
};
struct Node : Shape { // The destructor deletes others of its class, from the same call.
  ~Node() override { delete next; }
  Shape *next = nullptr;
};
struct Resettable : Shape {
  Resettable &operator=(const Resettable &) {
    this->~Resettable();
    return *new (this) Resettable;
  }
  ~Resettable() override { EXPECT(hide(this)->sides() == 1); }
  int sides() const override { return 1; }
};
struct Tagged {
  virtual int size() { return 1; }
  void operator delete(Tagged *it, std::destroying_delete_t);
};
struct Larger : Named, Tagged {};
void Tagged::operator delete(Tagged *it, std::destroying_delete_t) {
  auto *whole = static_cast<Larger *>(it);
  whole->~Larger();
  ::operator delete(whole);
}
struct Placed : Shape { // Its operator delete runs without a destructor, when construction fails.
  Placed() { throw 1; }
  static void *operator new(size_t) { return arena; }
  static void operator delete(void *) {}
};
struct Wrapper { // It shares its address with its member.
  ~Wrapper() { EXPECT(hide(&inner)->sides() == 4); }
  Square inner;
};
struct Sealed {
  virtual int answer() { return 42; }
  static void *operator new(size_t) { return arena; }
  static void operator delete(void *) {}
};

void run() {
  auto *counted = hide(new Counted);
  counted->release();
  counted->release();
  Shape *list = nullptr;
  for (int i = 0; i < 5; i++) {
    auto *node = new Node;
    node->next = list;
    list = node;
  }
  delete hide(list);
  Resettable a, b;
  a = b;
  EXPECT(hide(&a)->sides() == 1);
  delete hide<Tagged>(new Larger);
  EXPECT_THROW(new Placed);
  delete hide(new Wrapper);
  ::delete hide<Shape>(new Counted);
  delete hide<Shape>(nullptr);
  delete[] hide(new Square[0]);
  delete[] hide(new Counted[2][3]);
  for (int i = 0; i < 2; i++) {
    Sealed *sealed = hide(new Sealed);
    EXPECT(sealed->answer() == 42);
    delete sealed;
  }
}
} // namespace endings

namespace names {
typedef struct {
  virtual int get() { return 1; }
} ByTypedef;
struct {
  virtual int get() { return 2; }
} unnamed;
struct Outer {
  struct Inner : Shape {
    int sides() const override { return sizeof(Outer); }
  };
  static inline Square shared;
  auto deduced() { return Inner().sides(); }
  virtual operator int() { return 3; }
  virtual bool operator==(const Outer &) const = default;
  virtual int operator()(int a) && { return a; }
  template <class T> static T twice(T n) { return 2 * n; }
  template <class T> T thrice(T n) { return 3 * n; }
  int self(this Outer copy) { return copy; }
  consteval virtual int early() const { return 1; }
};
template <class F> struct Closure : Shape, F {
  explicit Closure(F f) : F(f) {}
  int sides() const override { return (*this)(); }
};
template <int N> struct Chain : Chain<N - 1> {
  virtual int at(char (*)[N]) { return N; }
  int sides() const override { return N; }
};
template <> struct Chain<0> : Shape {};
template <class Self> struct Curious : Shape {
  int sides() const override { return static_cast<const Self *>(this)->count; }
};
struct Pentagon : Named, Curious<Pentagon> {
  int count = 5;
};
struct D0 : Shape { // Its name is also a deleting destructor's code.
  ~D0() override {}
};

template <int N> int local_classes() {
  int total = 0;
  {
    struct Local : Shape {
      int sides() const override { return N; }
    } local;
    total += hide(&local)->sides();
  }
  struct Local : Named, Shape {
    int sides() const override { return 10; }
  } local;
  return total + hide(&local)->sides() + [](auto n) {
    struct Local : Shape {
      int sides() const override { return sizeof n; }
    } inner;
    return hide<Shape>(&inner)->sides();
  }('c');
}

void run() {
  ByTypedef by_typedef;
  EXPECT(hide(&by_typedef)->get() + hide(&unnamed)->get() == 3);
  Outer outer, *it = hide(&outer);
  EXPECT(*it == outer && int(*it) + static_cast<Outer &&>(*it)(1) + it->self() == 7);
  EXPECT(it->twice(1) + it->thrice(1) + it->deduced() + hide(&Outer::shared)->sides() == 17);
  Closure one([] { return 1; });
  Closure two([n = 2] { return n; });
  EXPECT(hide(&one)->sides() + hide(&two)->sides() == 3);
  Chain<20> chain; // Deeper than the inline check has columns.
  for (int i = 0; i < 2; i++)
    EXPECT(hide<Chain<2>>(&chain)->at(nullptr) + hide<Chain<11>>(&chain)->at(nullptr) == 13);
  Pentagon pentagon;
  EXPECT(hide<Shape>(&pentagon)->sides() == 5);
  EXPECT(local_classes<1>() + local_classes<2>() == 25);
  delete hide<Shape>(new D0);
}
} // namespace names

namespace constants {
constexpr int corners(const Shape &shape) { return static_cast<const Square &>(shape).corners(); }
constexpr int corners_at(const Shape *shape) { return static_cast<const Square *>(shape)->corners(); }
constexpr Square square;
static_assert(corners(square) + corners_at(&square) == 8);
constinit const Shape *shape = &square;
const Square *early = static_cast<const Square *>(static_cast<const Shape *>(&square));
const Shape &extended = Square();
constinit thread_local Square per_thread;
Square table[300];

template <int> int shared_with_the_pattern() { return static_cast<const Square *>(shape)->corners(); }

void run() {
  constexpr Square local;
  static constexpr Square lasting[2];
  EXPECT(corners(*hide(&local)) + corners_at(hide(lasting + 1)) + early->sides() == 12);
  EXPECT(hide(&extended)->sides() + hide(&per_thread)->sides() + hide(table + 299)->sides() == 12);
  EXPECT(shared_with_the_pattern<1>() + shared_with_the_pattern<2>() == 8);
  EXPECT(!static_cast<Square *>(hide<Shape>(nullptr)));
  EXPECT(static_cast<Square &&>(static_cast<Shape &&>(Square())).corners() == 4);
}
int later() { return shared_with_the_pattern<3>(); }
} // namespace constants

namespace coroutines {
struct Task {
  struct promise_type : Named {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    virtual std::suspend_never initial_suspend() { return {}; }
    virtual std::suspend_always final_suspend() noexcept { return {}; }
    virtual void return_value(int n) { result = n; }
    void unhandled_exception() {}
    int result = 0;
  };
  ~Task() { handle.destroy(); }
  std::coroutine_handle<promise_type> handle;
};
struct Pause : Shape {
  virtual bool await_ready() { return false; }
  virtual void await_suspend(std::coroutine_handle<>) {}
  virtual int await_resume() { return sides() + 1; }
};
Task count(Square by_value) {
  int total = 0;
  for (int i = 0; i < 2; i++) {
    Square kept;
    Shape *view = &kept;
    total += co_await Pause();
    total += view->sides() + hide(&by_value)->sides();
  }
  co_return total;
}

void run() {
  const Task finished = count({}), abandoned = count({});
  while (!finished.handle.done()) finished.handle.resume();
  EXPECT(finished.handle.promise().result == 18);
}
} // namespace coroutines

namespace storage {
union Either {
  Either() : square() {}
  ~Either() {}
  Square square;
  Named named;
  long number;
};
struct Tight : Named {
  char letter = 'a';
};
struct Overlapping {
  [[no_unique_address]] Tight tight;
  char in_the_padding = 'b';
};
struct Error : Named, virtual Shape {};
Square either_of(bool first) {
  Square a, b;
  return first ? a : b;
}

void run() {
  Either either;
  either.square.~Square();
  either.number = 7;
  EXPECT(hide(new (&either.named) Named)->letters() == 5);
  Overlapping overlapping;
  overlapping.tight.~Tight();
  EXPECT(hide(&overlapping)->in_the_padding == 'b');
  new (&overlapping.tight) Tight;
  Square sliced_from;
  Shape sliced = sliced_from;
  sliced = either_of(true);
  EXPECT(hide(&sliced)->sides() == 0);
  try {
    throw Error();
  } catch (Shape &shape) {
    EXPECT(hide(&shape)->sides() == 0);
  }
  try {
    throw Error();
  } catch (Error copy) {
    EXPECT(hide(&copy)->letters() == 5);
  }
}
} // namespace storage

int main() {
  constructors::run();
  endings::run();
  names::run();
  constants::run();
  coroutines::run();
  storage::run();
  std::puts("all is well");
}
