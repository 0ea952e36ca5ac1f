// A session goes back to its pool while a guild still points to it. The session has no vptr, the
// pool knows nothing of the sanitizer, and the stale read finds the old bytes, so nothing looks
// wrong.
#include <cstdio>
#include <new>
#include <string>

struct Session {
  std::string name;
  int level = 1;
};

template <class T> class Pool {
public:
  Pool() {
    for (Slot &slot : slots)
      put(&slot);
  }

  T *create() {
    Slot *slot = free_list;
    free_list = slot->next;
    return new (slot) T;
  }

  void destroy(T *object) {
    object->~T();
    put(object);
  }

private:
  union Slot {
    Slot *next;
    alignas(T) char storage[sizeof(T)];
  };

  void put(void *slot) {
    Slot *link = new (slot) Slot;
    link->next = free_list;
    free_list = link;
  }

  Slot slots[8];
  Slot *free_list = nullptr;
};

int main() {
  static Pool<Session> sessions;
  Session *leader = sessions.create();
  sessions.destroy(leader);
  std::printf("the guild's leader has level %d\n", leader->level);
}
