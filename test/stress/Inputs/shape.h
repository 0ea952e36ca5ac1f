// What the stress program shares with the library that it loads.
#pragma once

struct Shape {
  virtual ~Shape() = default;
  virtual unsigned value() const = 0;
};

extern "C" Shape *make_shape(unsigned value);
