// A packet is deleted twice, and between the two its slot went to another packet of the same class.
// KIND: double-delete
// FLAGS: -fvptrsan-check=recycled
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Pooled {
  static inline std::vector<void *> spare;
  static void *operator new(std::size_t) {
    if (spare.empty()) return std::malloc(64);
    void *slot = spare.back();
    spare.pop_back();
    return slot;
  }
  static void operator delete(void *slot) { spare.push_back(slot); }
};

struct Packet : Pooled {
  int sequence;
  explicit Packet(int sequence) : sequence(sequence) {}
  virtual ~Packet() {}
};

struct Link {
  Packet *in_flight = nullptr;
  [[gnu::noinline]] void acknowledged() {
    delete in_flight; // CAUSE
  }
  [[gnu::noinline]] void close() {
    delete in_flight; // FAULT
  }
};

int main() {
  Link a, b;
  a.in_flight = new Packet(1);
  a.acknowledged();
  b.in_flight = new Packet(2);
  a.close();
  std::printf("%d\n", b.in_flight->sequence);
}
