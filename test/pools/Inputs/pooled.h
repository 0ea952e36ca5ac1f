// A base class whose operators use a free list, which gives the latest slot first.
#include <cstddef>

struct Pooled {
  static void *operator new(std::size_t size);
  static void operator delete(void *slot);
  virtual ~Pooled() = default;
  virtual int value() const { return cleared; }
  int cleared; // The pool zeroes its slots.
};

extern int taken, returned;
Pooled *make_in_plain_code();
