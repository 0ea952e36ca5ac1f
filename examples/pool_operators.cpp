// A class's own operator new hands a dead order's slot to the next one, so a stale pointer finds a
// live Order and nothing looks wrong. With -fvptrsan-bypass-pools it is a report.
#include <cstdio>
#include <new>
#include <utility>

class Order {
public:
  explicit Order(int price) : price(price) {}
  virtual ~Order() = default;
  virtual int cost() const { return price; }

  static void *operator new(std::size_t size) {
    return spare ? std::exchange(spare, nullptr) : ::operator new(size);
  }
  static void operator delete(void *slot) { ::operator delete(std::exchange(spare, slot)); }

private:
  static inline void *spare;
  int price;
};

int main() {
  const Order *cancelled = new Order(10);
  delete cancelled;
  const Order *next = new Order(99);
  std::printf("the cancelled order costs %d\n", cancelled->cost());
  delete next;
}
