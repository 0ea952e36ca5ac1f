// A bytewise copy of a vector outlives its storage. Changing its size leaves the freed block alone, which may
// be inaccessible, and the use of an element is reported.
//
// RUN: %vptrsan_cxx -g -O1 %s -o %t
// RUN: not %t 6 2>&1 | FileCheck %s
// RUN: not %t 50000000 2>&1 | FileCheck %s
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
#include <array>
#include <cstring>
#include <string>
#include <vector>

using Numbers = std::vector<long>;

__attribute__((noinline)) long shorten(Numbers &numbers) {
  numbers.pop_back();
  return numbers.back();
}

int main(int /*count*/, char **arguments) {
  alignas(Numbers) std::array<char, sizeof(Numbers)> copy{};
  {
    Numbers numbers;
    numbers.reserve(std::stoul(arguments[1]));
    numbers.resize(4);
    std::memcpy(copy.data(), static_cast<void *>(&numbers), copy.size());
  }
  return static_cast<int>(shorten(*reinterpret_cast<Numbers *>(copy.data())));
}
