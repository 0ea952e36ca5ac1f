#include <utility>
struct Base {
  virtual int f() { return -1; }
};
namespace {
template <int I> struct C : Base {
  int f() override { return I; }
};
template <int I> int use() {
  C<I> c;
  Base *volatile b = &c;
  return b->f();
}
template <int... I> int use_all(std::integer_sequence<int, I...>) {
  int r[] = {use<I>()...};
  return r[1];
}
} // namespace
