// A socket keeps pointing at its closed session; the class's free list has reused it for another client.
// KIND: use-after-destroy
// FLAGS: -fvptrsan-check=recycled
#include <cstdio>
#include <cstdlib>
#include <new>
#include <vector>

template <class T> class ClassAllocator {
  std::vector<void *> spare;

public:
  ~ClassAllocator() {
    for (void *p : spare) std::free(p);
  }
  T *alloc() {
    if (spare.empty()) return new (std::malloc(sizeof(T))) T;
    void *p = spare.back();
    spare.pop_back();
    return new (p) T;
  }
  void free(T *object) {
    object->~T();
    spare.push_back(object);
  }
};

struct Handler {
  virtual ~Handler() {}
  virtual int onEvent(int event) = 0;
};
struct Session : Handler {
  int client = 0, requests = 0;
  int onEvent(int event) override { return client * 100 + (requests += event); }
};
struct Socket {
  Handler *reader = nullptr;
};

__attribute__((noinline)) int signalRead(Socket &socket) { return socket.reader->onEvent(1); } // FAULT

int main() {
  ClassAllocator<Session> sessions;
  Socket one, two;
  Session *first = sessions.alloc();
  first->client = 1;
  one.reader = first;
  sessions.free(first); // CAUSE
  Session *second = sessions.alloc();
  second->client = 2;
  two.reader = second;
  std::printf("%d\n", signalRead(one));
  sessions.free(second);
}
