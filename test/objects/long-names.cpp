// Two structs whose long names differ only in the middle are not taken for one.
// RUN: %vptrsan_cxx -c -DOTHER %s -o %t.other.o && %vptrsan_cxx %s %t.other.o -o %t && %t
// RUN: %vptrsan layouts %t
#include <utility>

using Long = std::make_integer_sequence<int, 100>;

template <class Before, class Value, class After> struct Box {
  Value value;
  Box() : value(1) {}
  template <class Other> explicit Box(const Other &other) : value(other.value) {}
};

int convert();
#ifdef OTHER
int convert() { return Box<Long, char, Long>(Box<Long, long, Long>()).value; }
#else
int main() { return Box<Long, char, Long>(Box<Long, long, Long>()).value - convert(); }
#endif
