// A deleted object of a final class gets a virtual call that the compiler makes direct.
// KIND: heap-use-after-free
#include <cstdio>

struct Skill {
  virtual ~Skill() = default;
  virtual void announce() const = 0;
};

struct Fireball final : Skill {
  void announce() const override;
};

__attribute__((noinline)) void Fireball::announce() const { std::puts("fireball ready"); }

int main() {
  Fireball *volatile hotkey = new Fireball;
  Skill *learned = hotkey;
  hotkey->announce();
  delete learned;     // CAUSE
  hotkey->announce(); // FAULT
}
