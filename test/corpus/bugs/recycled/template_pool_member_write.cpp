// A timer outlives its bullet, and moves the next bullet that takes the slot. The class has no vptr.
// KIND: use-after-destroy
// FLAGS: -fvptrsan-check=recycled
#include <cstdio>
#include <new>
#include <utility>
#include <vector>

template <class T> class Pool {
  union Slot {
    Slot *next;
    alignas(T) unsigned char bytes[sizeof(T)];
  };
  Slot slots[16];
  Slot *head = nullptr;

public:
  Pool() {
    for (Slot &slot : slots) slot.next = std::exchange(head, &slot);
  }
  template <class... A> T *create(A &&...a) {
    Slot *slot = std::exchange(head, head->next);
    return new (slot) T{std::forward<A>(a)...};
  }
  void destroy(T *object) {
    object->~T(); // CAUSE
    auto *slot = reinterpret_cast<Slot *>(object);
    slot->next = std::exchange(head, slot);
  }
};

struct Bullet {
  double x, y, speed;
};
struct Timer {
  int due;
  Bullet *bullet;
};

static Pool<Bullet> bullets;
static std::vector<Timer> timers;

[[gnu::noinline]] void run_timers() {
  for (const Timer &timer : timers)
    timer.bullet->speed = 0; // FAULT
}

int main() {
  Bullet *first = bullets.create(0.0, 0.0, 9.0);
  timers.push_back({10, first});
  bullets.destroy(first);
  Bullet *second = bullets.create(5.0, 5.0, 9.0);
  run_timers();
  std::printf("%g\n", second->speed);
}
