#include <vector>
__attribute__((flatten)) void decodeInto(std::vector<long> &ids, int n) {
  for (long i = 0; i < n; i++) ids.emplace_back(i);
}
