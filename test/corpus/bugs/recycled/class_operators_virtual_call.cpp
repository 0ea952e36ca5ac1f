// A monster keeps its target after the target logged out; the pool has given the slot to the next player.
// KIND: use-after-destroy
// FLAGS: -fvptrsan-check=recycled
#include <cstddef>
#include <cstdio>

struct Player {
  alignas(16) static inline unsigned char slots[8][32];
  static inline void *spare[8];
  static inline int spareCount, fresh;
  static void *operator new(std::size_t) { return spareCount ? spare[--spareCount] : slots[fresh++]; }
  static void operator delete(void *slot) { spare[spareCount++] = slot; }

  int id, health = 100;
  explicit Player(int id) : id(id) {}
  virtual ~Player() {}
  virtual void hurt(int amount) { health -= amount; }
};

struct Monster {
  Player *target = nullptr;
  [[gnu::noinline]] void attack() {
    target->hurt(30); // FAULT
  }
};

[[gnu::noinline]] Player *log_in(int id) { return new Player(id); }
[[gnu::noinline]] void log_out(Player *player) {
  delete player; // CAUSE
}

int main() {
  Monster wolf;
  Player *first = log_in(1);
  wolf.target = first;
  log_out(first);
  Player *second = log_in(2);
  wolf.attack();
  std::printf("player %d has %d\n", second->id, second->health);
  log_out(second);
}
