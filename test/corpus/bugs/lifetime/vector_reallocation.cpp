// A pointer to a vector's polymorphic element is called after the vector grew and moved.
// KIND: heap-use-after-free|use-after-destroy
#include <cstdio>
#include <vector>

struct Unit {
  virtual ~Unit() = default;
  virtual int level() const = 0;
};

struct Monster : Unit {
  int rank;
  explicit Monster(int r) : rank(r) {}
  int level() const override { return rank * 10; }
};

int main() {
  std::vector<Monster> wave;
  wave.reserve(2);
  wave.emplace_back(9);
  const Unit *volatile leader = &wave.front();
  for (int minion = 0; minion < 4; ++minion)
    wave.emplace_back(1);               // CAUSE
  std::printf("%d\n", leader->level()); // FAULT
}
