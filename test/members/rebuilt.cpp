// A new object removes the marks of a destroyed one, however it gets there. Up to C++17, libstdc++
// constructs strings in code that is not instrumented.
// RUN: %vptrsan_cxx -std=c++17 -O0 %s -o %t && %t
// RUN: %vptrsan_cxx -std=c++17 -O2 %s -o %t && %t
#include "../support/cases.h"
#include <csetjmp>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <variant>

struct Event {
  long time = 0, serial = 0;
};
struct Chat : Event {
  std::string text = "hello";
};
template <class T> static T *unknown(T *volatile pointer) { return pointer; }
alignas(16) static char event_slot[64];
static void *volatile free_slot = event_slot;
template <class T> __attribute__((noinline)) static void release(T *object) {
  object->~T();
  free_slot = object;
}

__attribute__((noinline)) Event *clone(const Event &model, long serial) {
  auto *copy = new (free_slot) Event(model);
  copy->serial = serial;
  return copy;
}

VALID(copied_and_then_changed) {
  release(new (free_slot) Chat);
  REQUIRE(clone(Event(), ten)->serial == 10);
}

VALID(relocated_and_then_changed) {
  struct Body {
    std::unique_ptr<int> mesh;
    long index = 0;
  };
  release(new (free_slot) Body);
  Body from;
  auto *to = static_cast<Body *>(free_slot);
  memcpy(static_cast<void *>(to), unknown(&from), sizeof from);
  to->index = ten;
  REQUIRE(unknown(to)->index == 10);
}

template <class T> struct Message {
  int id = 0;
  char tag[64] = {};
  T payload;
};

VALID(class_with_bytes_is_no_slot) {
  struct Key : Event {
    char name[16];
  };
  release(new (free_slot) Chat);
  REQUIRE(unknown(new (free_slot) Key{{1, 2}, "F1"})->serial == 2);
  free_slot = malloc(sizeof(Message<long>));
  release(new (free_slot) Message<std::unique_ptr<int>>());
  REQUIRE(unknown(new (free_slot) Message<long>{2, "b", 7})->payload == 7);
}

VALID(static_local_built_at_the_second_try) {
  struct Settings {
    explicit Settings(const std::string &host) : host(host) {
      sink = sink + 1;
      if (sink == 1)
        throw 1;
    }
    std::optional<std::string> host;
  };
  sink = 0;
  for (int attempt = 0; attempt < 2; attempt++) {
    try {
      static Settings settings("db");
      REQUIRE(settings.host && *settings.host->c_str() == 'd');
    } catch (int) {
    }
  }
}

VALID(long_array_rebuilt) {
  const size_t count = ten * 300;
  void *block = malloc(count * sizeof(std::string));
  for (int round = 0; round < 2; round++) {
    auto *texts = new (block) std::string[count];
    REQUIRE(texts[count - 1].size() == 0); // NOLINT(readability-container-size-empty)
    std::destroy_n(texts, count);
  }
  free(block);
}

VALID(sorted_onto_a_dead_slot) {
  struct Handle {
    ~Handle() { sink = key; }
    long key;
  };
  auto *handles = new (free_slot) Handle[2]{{2}, {1}};
  handles[0].~Handle();
  qsort(handles, 2, sizeof(Handle), [](const void *a, const void *b) { return memcmp(a, b, 1); });
  REQUIRE(unknown(handles)->key == 1);
}

struct Id {
  int number = 0;
};
struct Unit : Id {
  ~Unit() { sink = health; }
  int health = 9;
};
__attribute__((noinline)) void retire(std::variant<Unit, Id> &either, const Id &last) {
  either.emplace<Id>(last).number++;
}

VALID(small_copy) {
  std::variant<Unit, Id> either;
  retire(either, Id{1});
  REQUIRE(std::get<Id>(either).number == 2);
}

struct Point {
  int x, y;
};
struct Drawable {
  virtual ~Drawable() = default;
};
struct Sprite : Drawable, Point {};
struct Packet {
  long tag;
  Point at;
  char data[16];
};

VALID(shares_a_class_with_the_old_object) {
  release(new (free_slot) Sprite);
  REQUIRE(unknown(new (free_slot) Packet{1, {ten, 3}, "abc"})->at.x == 10);
  struct Name {
    int length = 0;
    char text[12];
  };
  struct Player : Name {
    ~Player() { sink = health; }
    int health = 9;
  };
  release(new (free_slot) Player);
  REQUIRE(unknown(new (free_slot) Name{ten, "abc"})->length == 10);
}

VALID(placed_bytes) {
  release(new (free_slot) Sprite);
  auto *packet = std::launder(reinterpret_cast<Packet *>(new (free_slot) std::byte[sizeof(Packet)]));
  unknown(packet)->at.x = 2;
}

struct Box {
  ~Box() { release(&held.unit); }
  union Held {
    ~Held() {}
    Unit unit;
  } held;
};
__attribute__((noinline)) static void consume(Box box) { sink = box.held.unit.health; } // NOLINT(performance-*)

VALID(argument_made_by_stores) {
  for (int i = 0; i < ten; i++)
    consume(Box{{{{i}, i}}});
}

VALID(array_beside_setjmp) {
  static const std::string model = "abc";
  struct Holder {
    Holder() : text(model) {}
    ~Holder() { text.~basic_string(); }
    union {
      std::string text;
    };
  };
  std::jmp_buf point;
  REQUIRE(!setjmp(point));
  for (int i = 0; i < ten; i++) {
    const Holder holders[3];
    REQUIRE(unknown(holders)[1].text.size() == 3);
  }
}
