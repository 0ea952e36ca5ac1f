// Exceptions thrown here and in the C++ library unwind frames with and without cleanups.
// KIND: none
#include <cstring>
#include <stdexcept>
#include <string>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : __builtin_abort())
template <class T> [[gnu::noinline]] T *opaque(T *p) {
  __asm__ volatile("" : "+r"(p) : : "memory"); // Hides p from the optimiser.
  return p;
}

static int undone;

struct Step {
  virtual ~Step() { undone += opaque(this)->size(); }
  virtual int size() const { return 1; }
};

[[gnu::noinline]] static void guarded(int depth, bool in_library);

[[gnu::noinline]] static void bare(int depth, bool in_library) {
  char path[37];
  std::memset(opaque(path), '/', sizeof path);
  if (depth > 0)
    guarded(depth - 1, in_library);
  else if (in_library)
    std::string("short").at(opaque(path)[0]);
  else
    throw std::out_of_range("here");
  opaque(path);
}

static void guarded(int depth, bool in_library) {
  Step steps[2];
  opaque(steps);
  bare(depth, in_library);
}

[[gnu::noinline]] static int fill() {
  unsigned char block[16384];
  for (unsigned i = 0; i < sizeof block; ++i) opaque(block)[i] = i;
  return block[300];
}

int main() {
  for (int i = 0; i < 20; ++i) {
    try {
      guarded(i, i % 2);
      return 1;
    } catch (const std::logic_error &error) {
      CHECK(fill() == 44 && *error.what() != 0);
    }
  }
  CHECK(undone == 420);
}
