// A dispatcher copies its listeners before it calls them. One was deleted, and its slot has a new listener.
// KIND: use-after-destroy
// FLAGS: -fvptrsan-check=recycled
#include <cstddef>
#include <cstdio>
#include <vector>

struct Listener {
  virtual ~Listener() {}
  virtual void notify() = 0;
};
struct Named {
  virtual ~Named() {}
  int name = 0;
};

struct Quest : Named, Listener {
  alignas(16) static inline unsigned char slots[4][48];
  static inline bool used[4];
  static void *operator new(std::size_t) {
    int i = 0;
    while (used[i]) ++i;
    used[i] = true;
    return slots[i];
  }
  static void operator delete(void *slot) { used[static_cast<unsigned char(*)[48]>(slot) - slots] = false; }
  int steps = 0;
  void notify() override { ++steps; }
};

static std::vector<Listener *> listeners;
[[gnu::noinline]] void dispatch() {
  std::vector<Listener *> snapshot = listeners;
  for (Listener *listener : snapshot)
    listener->notify(); // FAULT
}

int main() {
  Quest *old = new Quest;
  listeners.push_back(old);
  delete old; // CAUSE
  Quest *fresh = new Quest;
  dispatch();
  std::printf("%d\n", fresh->steps);
  delete fresh;
}
