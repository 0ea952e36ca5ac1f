// A virtual call through an object that was deleted.
// KIND: heap-use-after-free
#include <cstdio>

struct Actor {
  virtual ~Actor() = default;
  virtual int health() const { return 100; }
};

struct Player : Actor {
  int health() const override { return 42; }
};

int main() {
  Actor *volatile target = new Player;
  delete target;                         // CAUSE
  std::printf("%d\n", target->health()); // FAULT
}
