// A long name runs out of one monster and into the next. The write stays inside one heap block, and
// the crash comes later, in innocent code. The report names the write.
#include <cstdio>
#include <cstring>

struct Entity {
  virtual ~Entity() = default;
  virtual void tick() = 0;
};

struct Monster : Entity {
  void tick() override { std::printf("%.16s has %ld hp\n", name, hp); }
  void rename(const char *text) { std::memcpy(name, text, std::strlen(text) + 1); }
  long hp = 100;
  char name[16] = "Goblin";
};

void tick(Entity &entity) { entity.tick(); }

int main() {
  auto *pack = new Monster[3];
  pack[0].rename("Grok of the Dragon Hall");
  for (int i = 0; i < 3; i++)
    tick(pack[i]);
  delete[] pack;
}
