// A loader fills several adjacent members with one copy to the first, and a reset clears from one member to the end.
// Common in engines, though it leaves the named member's bounds.
// KIND: none
#include <cstddef>
#include <cstring>

struct Vec2 {
  float x, y;
};
struct UvTransform {
  Vec2 shift, scale;
  float turn;
  int channel;
  short flags[2];
};

__attribute__((noinline)) void load(UvTransform &t, const void *bytes, size_t n) { std::memcpy(&t.shift.x, bytes, n); }
__attribute__((noinline)) void clearTail(UvTransform &t) {
  std::memset(&t.channel, 0, sizeof t - offsetof(UvTransform, channel));
}
__attribute__((noinline)) float component(const Vec2 &v, int i) { return (&v.x)[i]; }

int main() {
  const float property[5] = {1, 2, 3, 4, 5};
  UvTransform t{{}, {}, 0, 9, {1, 1}};
  load(t, property, sizeof property);
  clearTail(t);
  return t.turn != 5 || t.flags[1] != 0 || component(t.scale, 1) != 4;
}
