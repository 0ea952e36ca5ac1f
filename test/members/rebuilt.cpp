// A new object removes the marks of a destroyed one, however it gets there. Up to C++17, libstdc++
// constructs strings in code that is not instrumented.
// RUN: %vptrsan_cxx -std=c++17 -O0 %s -o %t && %t
// RUN: %vptrsan_cxx -std=c++17 -O2 %s -o %t && %t
#include "../support/cases.h"
#include <cstring>
#include <memory>
#include <optional>
#include <string>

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
