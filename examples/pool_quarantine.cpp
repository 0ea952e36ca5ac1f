// A free-list pool hands a dead bullet's slot straight to the next one, so a stale pointer finds a
// live Bullet and nothing looks wrong. Three calls into <vptrsan/vptrsan.h> make it a report.
#include <cstdio>
#include <new>
#include <vptrsan/vptrsan.h>

struct Bullet {
  explicit Bullet(int damage) : damage(damage) {}
  virtual ~Bullet() = default;
  virtual int hit() const { return damage; }
  int damage;
};

class BulletPool {
public:
  BulletPool() {
    for (Slot &slot : slots)
      put(&slot);
  }

  Bullet *spawn(int damage) {
    void *slot = take();
    vptrsan_pool_allocated(&checker, slot, sizeof(Slot));
    return new (slot) Bullet(damage);
  }

  void destroy(Bullet *bullet) {
    bullet->~Bullet();
    // An older slot comes back instead. Without the sanitizer, it is this one.
    if (void *reusable = vptrsan_pool_quarantine(&checker, bullet, sizeof(Slot)))
      put(reusable);
  }

private:
  union Slot {
    Slot *next;
    alignas(Bullet) char storage[sizeof(Bullet)];
  };

  void put(void *slot) { free_list = new (slot) Slot{free_list}; }

  void *take() {
    Slot *slot = free_list;
    if (slot) {
      free_list = slot->next;
      return slot;
    }
    // The pool holds as many bullets as it does without the sanitizer.
    if (void *held = vptrsan_pool_reclaim(&checker))
      return held;
    throw std::bad_alloc();
  }

  vptrsan_pool checker = VPTRSAN_POOL_INIT("bullets");
  Slot slots[64];
  Slot *free_list = nullptr;
};

int main() {
  static BulletPool pool;
  Bullet *tracked = pool.spawn(10);
  pool.destroy(tracked);
  pool.spawn(99);
  std::printf("the tracked bullet does %d damage\n", tracked->hit());
}
