// The stale pointer never leaves a local variable.
// KIND: use-after-destroy
// FLAGS: -fvptrsan-check=recycled
#include <cstddef>
#include <cstdio>

struct Player {
  alignas(16) static inline unsigned char slot[64];
  static void *operator new(std::size_t) { return slot; }
  static void operator delete(void *) {}
  long gold = 0;
};

int main() {
  Player *first = new Player;
  delete first; // CAUSE
  Player *second = new Player;
  first->gold = 5; // FAULT
  std::printf("%ld\n", second->gold);
}
