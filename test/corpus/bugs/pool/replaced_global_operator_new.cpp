// A deleted object is called in a program whose global operator new is its own bump allocator.
// KIND: use-after-destroy|heap-use-after-free
#include <cstddef>
#include <cstdio>

alignas(16) static unsigned char engineHeap[1 << 20];
static std::size_t engineHeapUsed, liveBlocks;

void *operator new(std::size_t size) {
  void *block = engineHeap + engineHeapUsed;
  engineHeapUsed += (size + 15) & ~std::size_t(15);
  ++liveBlocks;
  return block;
}
void operator delete(void *) noexcept { --liveBlocks; }
void operator delete(void *, std::size_t) noexcept { --liveBlocks; }

struct Trigger {
  virtual ~Trigger() {}
  virtual int destination() const { return -1; }
};

struct Portal : Trigger {
  int map = 204;
  int destination() const override { return map; }
};

int main() {
  Trigger *volatile underfoot = new Portal;
  delete underfoot;                                      // CAUSE
  std::printf("warp to %d\n", underfoot->destination()); // FAULT
}
