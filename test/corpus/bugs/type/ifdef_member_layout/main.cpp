// A debug-only member moves the fields of a class between a debug file and a release file.
// KIND: layout-mismatch
// FILE-FLAGS: -DNDEBUG
#include "inventory.h"
#include <cstdio>

int main() {
  Inventory *bag = createInventory();
  bag->add(3);                            // FAULT
  std::printf("%ld items\n", bag->count); // FAULT
  delete bag;
}
