// A pool's bitmap forgets a slot when it grows, so a second object is built on top of a live one.
// KIND: use-after-destroy|double-delete
// FLAGS: -fvptrsan-check=recycled
#include <cstddef>
#include <cstdio>

struct Item {
  alignas(16) static inline unsigned char slots[64][32];
  static inline unsigned long used;
  static void *operator new(std::size_t) {
    int i = 0;
    while (used >> i & 1) ++i;
    used |= static_cast<unsigned>(1UL << i);
    return slots[i];
  }
  static void operator delete(void *) {}
  int owner;
  explicit Item(int owner) : owner(owner) {}
  virtual ~Item() {}
  virtual int holder() const { return owner; }
};

int main() {
  Item *items[34];
  for (int i = 0; i < 34; ++i)
    items[i] = new Item(i);                 // FAULT CAUSE
  std::printf("%d\n", items[32]->holder()); // FAULT
}
