// A plain interpreter jumps out over instrumented frames, then lends their stack bytes as a buffer.
// KIND: none
#include <cstring>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : __builtin_abort())
template <class T> [[gnu::noinline]] T *opaque(T *p) {
  __asm__ volatile("" : "+r"(p) : : "memory"); // Hides p from the optimiser.
  return p;
}

extern "C" {
void script_error();
int script_protect(void (*body)(int), int builtin_jump);
int script_buffer(int (*fill)(char *, int));
}

struct Argument {
  virtual int count() const { return 1; }
};

static void binding(int depth) {
  Argument argument;
  char name[19];
  std::strcpy(opaque(name), "binding");
  if (depth == 0)
    script_error();
  else
    binding(depth - opaque(&argument)->count());
  opaque(name);
}

static int fill(char *buffer, int size) {
  for (int i = 0; i < size; ++i) opaque(buffer)[i] = 1;
  return buffer[0] + buffer[size - 1];
}

int main() {
  for (int i = 0; i < 6; ++i) {
    CHECK(script_protect(binding, i % 2) == 1);
    CHECK(script_buffer(fill) == 2);
  }
}
