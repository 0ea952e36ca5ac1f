// The last element of a vector is popped before the pointer to it is used.
// KIND: use-after-destroy
#include <cstdio>
#include <vector>

struct Command {
  virtual ~Command() {}
  virtual int undo() const { return 0; }
};

struct MoveItem : Command {
  int fromSlot;
  explicit MoveItem(int slot) : fromSlot(slot) {}
  int undo() const override { return fromSlot; }
};

int main() {
  std::vector<MoveItem> history;
  history.reserve(8);
  history.emplace_back(11);
  history.emplace_back(12);
  const Command *volatile last = &history.back();
  history.pop_back();                             // CAUSE
  std::printf("back to slot %d\n", last->undo()); // FAULT
}
