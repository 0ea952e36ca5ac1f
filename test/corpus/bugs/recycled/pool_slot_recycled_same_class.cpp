// KIND: use-after-destroy
// FLAGS: -fvptrsan-check=recycled
// A pool that uses placement new has given the target's slot to another of its class.
#include <new>
template <class T> struct Pool {
  union Slot {
    Slot *next;
    alignas(T) char bytes[sizeof(T)];
  };
  Slot slots[8], *head = nullptr;
  Pool() {
    for (Slot &s : slots) {
      s.next = head;
      head = &s;
    }
  }
  T *create() {
    Slot *s = head;
    head = s->next;
    return new (s) T;
  }
  void destroy(T *p) {
    p->~T();
    Slot *s = (Slot *)p;
    s->next = head;
    head = s;
  }
};
struct Monster {
  virtual ~Monster() {}
  virtual void hit() { hp--; }
  int hp = 100;
};
Pool<Monster> pool;
int main() {
  Monster *volatile target = pool.create();
  pool.destroy(target); // CAUSE
  pool.create();
  target->hit(); // FAULT
}
