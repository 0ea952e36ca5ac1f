// A released object is called after its pool wrote the free-list link over the vptr.
// KIND: use-after-destroy
#include <cstdio>
#include <new>

template <class T> class Pool {
  union Slot {
    Slot *next;
    alignas(T) unsigned char bytes[sizeof(T)];
  };
  Slot *slab = new Slot[16]();
  Slot *freeList = nullptr;

public:
  Pool() {
    for (int i = 0; i < 16; ++i) {
      slab[i].next = freeList;
      freeList = &slab[i];
    }
  }
  ~Pool() { delete[] slab; }
  T *acquire() {
    Slot *slot = freeList;
    freeList = slot->next;
    return new (slot) T;
  }
  void release(T *object) {
    object->~T();
    Slot *slot = reinterpret_cast<Slot *>(object);
    slot->next = freeList;
    freeList = slot;
  }
};

struct Projectile {
  long position = 0, speed = 4;
  virtual ~Projectile() {}
  virtual long advance() { return position += speed; }
};

int main() {
  Pool<Projectile> pool;
  Projectile *volatile arrow = pool.acquire();
  if (arrow->advance() > 3)
    pool.release(arrow);                  // CAUSE
  std::printf("%ld\n", arrow->advance()); // FAULT
}
