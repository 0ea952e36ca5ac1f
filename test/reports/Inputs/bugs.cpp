// Commits the bugs that its arguments name, one after another, and then prints "finished".
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

namespace game {
struct Monster {
  virtual ~Monster() {}
  virtual void tick() { std::puts("tick"); }
};
} // namespace game

static void bury(game::Monster *monster) { monster->~Monster(); }
static void wake(game::Monster *monster) { monster->tick(); }

static void destroyed() {
  alignas(game::Monster) static char slot[sizeof(game::Monster)];
  game::Monster *monster = new (slot) game::Monster;
  bury(monster);
  wake(monster);
}

static void overflow() {
  char *name = static_cast<char *>(std::malloc(12));
  name[12] = 0;
  std::free(name);
}

static void freed() {
  int *score = new int(7);
  delete score;
  std::printf("score %d\n", *score);
}

static void leak() { static_cast<char *>(std::malloc(40))[0] = 0; }

static void twice() {
  void *block = std::malloc(12);
  std::free(block);
  std::free(block);
}

static void stomped() {
  game::Monster *monster = new game::Monster;
  std::memset(static_cast<void *>(monster), 0x41, sizeof *monster);
  wake(monster);
}

static void null() { *static_cast<volatile int *>(nullptr) = 1; }

int main(int, char **arguments) {
  const struct {
    const char *name;
    void (*commit)();
  } bugs[] = {{"destroyed", destroyed}, {"overflow", overflow}, {"freed", freed}, {"leak", leak}, {"twice", twice}, {"stomped", stomped}, {"null", null}};
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  while (*++arguments)
    for (const auto &bug : bugs)
      if (std::strcmp(*arguments, bug.name) == 0) bug.commit();
  std::puts("finished");
}
