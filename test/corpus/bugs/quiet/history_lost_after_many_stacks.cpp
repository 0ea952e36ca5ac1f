// KIND: heap-use-after-free
// A use after free follows two million calls of a recursive walk, each with a stack of its own.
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
int main() {
  walk(20);
  int *volatile p = new int;
  delete p;  // CAUSE
  return *p; // FAULT
}
