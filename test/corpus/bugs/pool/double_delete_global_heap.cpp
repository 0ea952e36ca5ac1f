// Two owners each delete one polymorphic object that came from the global operator new.
// KIND: double-delete
#include <cstdio>

struct Item {
  virtual ~Item() {}
};

struct Sword : Item {
  ~Sword() override { std::puts("sword gone"); }
};

int main() {
  Item *volatile inBag = new Sword;
  Item *volatile equipped = inBag;
  delete inBag;    // CAUSE
  delete equipped; // FAULT
}
