// A slot is lent to another class, and a file without the flag then rebuilds the old object in it. The old
// pointer names that object. Before then, it is stale.
// RUN: %vptrsan_cxx -g -c -DOTHER %s -o %t.o
// RUN: %vptrsan_cxx -fvptrsan-check=recycled -g %s %t.o -o %t && %t | FileCheck %s
#include <new>

struct Plain {
  ~Plain() { count = 0; }
  long count = 1, spare[3] = {};
};
struct Dynamic {
  virtual ~Dynamic() = default;
  long count = 1;
};
void rebuild(Plain *old);
void rebuild(Dynamic *old);

#ifdef OTHER
void rebuild(Plain *old) { new (old) Plain; }
void rebuild(Dynamic *old) { new (old) Dynamic; }
#else
#include "../support/cases.h"

struct Stranger {
  long word;
};

static void lend(void *slot) { sink = (new (slot) Stranger{4})->word; }

template <class Object> static void use_after_lending(void *slot, bool wrong) {
  auto *object = new (slot) Object;
  object->~Object();
  lend(slot);
  if (!wrong)
    rebuild(object);
  sink = object->count;
}

alignas(16) static char storage[64];

CASE(plain) { use_after_lending<Plain>(storage, wrong); }
// CHECK-LABEL: case plain:
// CHECK: The slot now holds another object, a Stranger.

CASE(dynamic) { use_after_lending<Dynamic>(storage, wrong); }
// CHECK-LABEL: case dynamic:
// CHECK: The slot now holds another object, a Stranger.
#endif
