// A virtual call through a member pointer gets the class check, and two files' classes in anonymous
// namespaces are told apart even if they look the same.
// RUN: cp %s %t.other.cpp
// RUN: %vptrsan_cxx -g -O0 -DOTHER -c %t.other.cpp -o %t.o
// RUN: %vptrsan_cxx -g -O0 %s %t.o -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s %t.o -o %t && %t | FileCheck %s
struct Shape {
  virtual int corners() { return 0; }
};
namespace {
struct Square : Shape {
  int corners() override { return 4; }
};
} // namespace
Shape *otherSquare();

#ifdef OTHER
Shape *otherSquare() { return new Square; }
#else
#include "../support/cases.h"

struct Named {
  virtual int length() { return 1; }
};
struct Label : Shape, Named {};

CASE(member_pointer) {
  int (Label::*volatile method)() = &Label::length;
  kept = new Label;
  struct Twin : Shape, Named {
  } twin;
  sink = (static_cast<Label *>(wrong ? &twin : kept)->*method)();
}
// CHECK-LABEL: case member_pointer:
// CHECK: Call through a pointer to a virtual member on a {{.*}}Twin, which is not a Label.

CASE(anonymous) {
  kept = wrong ? otherSquare() : new Square;
  sink = static_cast<Square *>(kept)->corners();
}
// CHECK-LABEL: case anonymous:
// CHECK: ERROR: VptrSanitizer: type-confusion
#endif
