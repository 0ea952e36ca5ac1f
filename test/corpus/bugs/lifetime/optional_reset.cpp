// A cached pointer into a std::optional is called after the optional was reset.
// KIND: use-after-destroy
#include <cstdio>
#include <optional>

struct Modifier {
  virtual ~Modifier() {}
  virtual int apply(int speed) const { return speed; }
};

struct Haste : Modifier {
  int percent = 30;
  int apply(int speed) const override { return speed + speed * percent / 100; }
};

struct Character {
  std::optional<Haste> haste;
  const Modifier *volatile speedModifier = nullptr;
};

int main() {
  auto *hero = new Character;
  hero->speedModifier = &hero->haste.emplace();
  std::printf("%d\n", hero->speedModifier->apply(100));
  hero->haste.reset();                                  // CAUSE
  std::printf("%d\n", hero->speedModifier->apply(100)); // FAULT
  delete hero;
}
