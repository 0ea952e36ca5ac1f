// A library with a vtable, a static object and a guarded global of its own.
#include "shape.h"
#include <string>

namespace {
struct Label : Shape {
  explicit Label(unsigned value) : text(std::to_string(value)) {}
  unsigned value() const override { return std::stoul(text); }
  std::string text;
};

Label zero(0);
Shape *volatile first = &zero;
} // namespace

Shape *make_shape(unsigned value) { return new Label(value + first->value()); }
