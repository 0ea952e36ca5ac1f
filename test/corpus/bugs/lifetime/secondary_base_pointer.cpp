// An object is deleted through its first base and then called through its second.
// KIND: heap-use-after-free
#include <cstdio>

struct Entity {
  long id = 1;
  virtual ~Entity() = default;
};

struct Damageable {
  virtual int takeHit(int damage) = 0;

protected:
  ~Damageable() = default;
};

struct Barrel : Entity, Damageable {
  int durability = 20;
  int takeHit(int damage) override { return durability -= damage; }
};

int main() {
  auto *barrel = new Barrel;
  Entity *inWorld = barrel;
  Damageable *volatile burning = barrel;
  if (burning->takeHit(25) <= 0)
    delete inWorld;                         // CAUSE
  std::printf("%d\n", burning->takeHit(1)); // FAULT
}
