// A binding table is reserved but never sized; the entries written through data() vanish in a copy.
// KIND: container-overflow
#include <cstdio>
#include <vector>

struct Binding {
  int slot, count;
};

__attribute__((noinline)) void fill(std::vector<Binding> &table, int n) {
  table.reserve(n);
  Binding *out = table.data();
  for (int i = 0; i < n; i++)
    out[i].slot = i, out[i].count = 1; // FAULT
}

int main(int argc, char **) {
  std::vector<Binding> table;
  fill(table, argc + 5);
  std::vector<Binding> copy = table;
  std::printf("%zu\n", copy.size());
}
