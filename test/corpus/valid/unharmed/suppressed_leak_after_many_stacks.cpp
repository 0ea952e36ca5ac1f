// KIND: none
// A suppressed leak follows a recursive walk with millions of distinct stacks.
#include <cstdlib>
extern "C" const char *__lsan_default_suppressions() { return "leak:known_leak"; }
struct Visitor {
  virtual ~Visitor() {}
  virtual int visit() { return 1; }
};
__attribute__((noinline)) int apply(Visitor &v) {
  Visitor *volatile p = &v;
  return p->visit();
}
__attribute__((noinline)) long walk(int depth) {
  Visitor v;
  return apply(v) + (depth ? walk(depth - 1) + walk(depth - 1) : 0);
}
__attribute__((noinline)) void known_leak() {
  for (int i = 0; i < 10; i++) {
    void *volatile p = malloc(100);
    p = nullptr;
  }
}
int main() {
  walk(20);
  known_leak();
}
