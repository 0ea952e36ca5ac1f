// Correct uses of the storage of a destroyed object, and the idioms of pools, are not reported.
// RUN: %vptrsan_cxx -std=c++20 -O0 %s -o %t && %t
// RUN: %vptrsan_cxx -std=c++20 -O2 %s -o %t && %t
#include "../support/cases.h"
#include "Inputs/pools.h"
#include <coroutine>
#include <memory>
#include <optional>
#include <string>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <vector>

struct Position {
  float x, y;
};
struct Monster {
  virtual ~Monster() = default;
  Position at;
  Monster *next;
  int generation;
};

VALID(other_type_with_a_common_member) {
  struct Dust {
    long age;
    Position at;
  };
  static LinkedPool<Monster> pool;
  pool.destroy(pool.create());
  Dust *dust = hidden(static_cast<Dust *>(pool.take()));
  dust->at.x = 1;
  REQUIRE(hidden(dust)->at.x == 1);
}

VALID(constructor_leaves_members_unset) {
  static ListedPool<Monster> pool;
  pool.destroy(pool.create());
  Monster *monster = hidden(pool.create());
  monster->generation = 1;
  REQUIRE(hidden(monster)->generation == 1);
}

static Monster *spare;
__attribute__((noinline)) static void push(Monster *monster) {
  monster->next = spare;
  spare = monster;
}
static void (*volatile end)(Monster *) = [](Monster *monster) { monster->~Monster(); };

VALID(linked_by_another_function) {
  alignas(Monster) static char slot[sizeof(Monster)];
  Monster *monster = new (slot) Monster;
  end(monster);
  push(monster);
  REQUIRE(!hidden(spare)->next);
}

VALID(destroy_at_and_then_a_write) {
  alignas(Monster) static char slot[sizeof(Monster)];
  Monster *monster = hidden(new (slot) Monster);
  std::destroy_at(monster);
  spare = monster;
  monster->generation = 7;
}

VALID(counter_carried_to_the_next_object) {
  alignas(Monster) static char slot[sizeof(Monster)];
  (new (slot) Monster)->generation = 1;
  Monster *monster = hidden(reinterpret_cast<Monster *>(slot));
  end(monster);
  const int generation = monster->generation;
  (new (monster) Monster)->generation = generation + 1;
}

struct Link {
  Link *next = nullptr;
  ~Link() { sink = 0; }
};
__attribute__((noinline)) static void destroy_all(Link *link) {
  if (!link) return;
  Link *next = link->next;
  link->~Link();
  free(link);
  destroy_all(next);
}

VALID(recursion_stays_a_loop) {
#ifdef __OPTIMIZE__
  Link *list = nullptr;
  for (int i = 0; i < 400000; i++) list = new (malloc(sizeof(Link))) Link{list};
  destroy_all(list);
#endif
}

struct Phoenix {
  void (*then)(void *);
  long value = 1;
  ~Phoenix() {
    if (then) then(this);
  }
};

VALID(destructor_rebuilds_its_object) {
  alignas(Phoenix) static char slot[sizeof(Phoenix)];
  hidden(new (slot) Phoenix{[](void *at) { new (at) Phoenix{}; }})->~Phoenix();
  REQUIRE(hidden(reinterpret_cast<Phoenix *>(slot))->value == 1);
}

VALID(destructor_unmaps_its_object) {
  void *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  hidden(new (page) Phoenix{[](void *at) { syscall(SYS_munmap, at, 4096); }})->~Phoenix();
}

VALID(rebuilt_by_another_process) {
  void *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  Phoenix *shared = hidden(new (page) Phoenix{});
  [](Phoenix *object) __attribute__((noinline)) { object->~Phoenix(); }(shared);
  const pid_t child = fork();
  if (!child) _exit(!new (page) Phoenix{nullptr, 2});
  REQUIRE(child_wait(child) == 0 && hidden(shared)->value == 2);
}

__attribute__((noinline)) static void consume(std::optional<std::string> text) {
  REQUIRE(text && text->size() == 4);
  text.reset();
}

VALID(argument_rebuilt_by_the_library) {
  for (int i = 0; i < 3; i++) consume(std::optional<std::string>(std::in_place, 4, 'x'));
}

VALID(nested_optionals_and_small_neighbours) {
  std::optional<std::optional<std::string>> nested;
  struct Small {
    int value = 1;
    ~Small() { sink = value; }
  };
  std::vector<Small> small(5);
  for (int i = 0; i < 3; i++) {
    hidden(&nested)->emplace("a");
    if (nested) (*nested).reset();
    nested.reset();
    small.pop_back();
    REQUIRE(hidden(&small.back())->value == 1);
    small.emplace_back();
  }
}

VALID(array_built_in_place) {
  alignas(Monster) static char slots[3 * sizeof(Monster)];
  for (int round = 0; round < 2; round++) {
    Monster *monsters = hidden(new (slots) Monster[ten - 7]);
    for (int i = 0; i < 3; i++) monsters[i].generation = i;
    std::destroy_n(monsters, 3);
  }
}

struct Handle {
  long unused;
  bool is_null() const;
};
__attribute__((weak)) bool Handle::is_null() const { return false; }

VALID(call_on_a_pointer_that_leads_nowhere) { REQUIRE(!hidden(reinterpret_cast<Handle *>(-8))->is_null()); }

constexpr int in_a_constant_expression() {
  std::optional<std::vector<int>> numbers(std::in_place);
  numbers.reset();
  numbers.emplace().push_back(1);
  return numbers->size();
}
static_assert(in_a_constant_expression() == 1);

struct Header {
  int type;
};
struct Text : Header {
  Text() { type = 1; }
  std::string words;
};
struct Ping : Header {
  int round;
};

VALID(other_class_with_the_same_header) {
  static ListedPool<Text> pool;
  for (const bool is_built : {true, false}) {
    Text *text = hidden(pool.create());
    pool.destroy(text);
    void *slot = hidden(text);
    Ping *ping = hidden(is_built ? new (slot) Ping : static_cast<Ping *>(slot));
    ping->type = 2;
    REQUIRE(hidden(ping)->type == 2);
  }
}

template <class T> struct Node {
  Node() {}
  long key;
  T value;
};
struct Closer {
  ~Closer() { sink = 1; }
  long file;
};

VALID(other_instance_of_the_template) {
  static ListedPool<Node<Closer>> pool;
  Node<Closer> *old = hidden(pool.create());
  pool.destroy(old);
  Node<long> *node = hidden(new (old) Node<long>);
  node->key = 3;
  REQUIRE(hidden(node)->key == 3);
}

VALID(smart_pointer_in_the_mapping_that_it_owns) {
  using Owner = std::shared_ptr<void>;
  void *pages = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  hidden(new (pages) Owner(pages, [](void *start) { munmap(start, 4096); }))->~Owner();
}

template <class T> struct Singleton {
  static inline T *instance;
  Singleton() { instance = static_cast<T *>(this); }
  virtual ~Singleton() = default;
};
struct Game : Singleton<Game> {
  Game() { instance->level++; }
  int level = 1;
};
struct Demo : Game {
  int first_level = instance->level;
};

VALID(singleton_used_during_its_construction) {
  Demo demo;
  REQUIRE(hidden(&demo)->first_level == 2);
}

struct Job {
  struct promise_type {
    Job get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

static Job release_later(Text *text) {
  text->~Text();
  co_await std::suspend_always();
  free(text);
}

VALID(coroutine_that_hands_the_storage_on) {
  release_later(new (malloc(sizeof(Text))) Text).handle.resume();
  alignas(Text) static char slot[sizeof(Text)];
  release_later(hidden(new (slot) Text)).handle.destroy();
}

VALID(counter_carried_over) {
  static ListedPool<Monster> pool;
  Monster *monster = hidden(pool.create());
  monster->generation = 1;
  pool.destroy(monster);
  const int next = monster->generation + 1;
  hidden(&pool);
  new (monster) Monster;
  monster->generation = next;
}

static std::string greeting(const std::string &name) {
  std::string text(name);
  text.append("!");
  return text;
}

VALID(result_built_in_a_slot_that_an_interpreter_chooses) {
  alignas(std::string) static char stack[sizeof(std::string)];
  auto *slot = reinterpret_cast<std::string *>(stack);
  const auto call = hidden(reinterpret_cast<void (*)(std::string *, const std::string &)>(greeting));
  for (int round = 0; round < 3; round++) {
    call(slot, "you");
    REQUIRE(*hidden(slot) == "you!");
    std::destroy_at(hidden(slot));
  }
}

// The holder has the same name and size as the object that it destroys.
template <class T> struct Manual {
  alignas(T) char bytes[sizeof(T)];
  Manual() { new (bytes) T; }
  ~Manual() { reinterpret_cast<T *>(bytes)->~T(); }
};
struct Held {
  long value = 1;
  ~Held() { sink = static_cast<int>(value); }
};
VALID(template_nested_in_itself) {
  static LinkedPool<Manual<Manual<Held>>> pool;
  pool.destroy(hidden(pool.create()));
}
