// An access between the size and the capacity of a standard container is reported.
// RUN: %vptrsan_cxx -w -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -w -g -O2 -std=c++20 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -w -g -O0 -stdlib=libc++ %s -o %t && %t | FileCheck %s --check-prefixes=CHECK,DEQUE
// RUN: %vptrsan_cxx -w -g -O2 -stdlib=libc++ -fvptrsan-asan-compat %s -o %t && %t | FileCheck %s --check-prefixes=CHECK,DEQUE
// RUN: env VPTRSAN_OPTIONS=detect_container_overflow=0 not %t reserved | FileCheck %s --check-prefix=OFF
// OFF: FAILED reserved: wait status 0 when right, 0 when wrong
#include "../support/cases.h"
#include <algorithm>
#include <deque>
#include <fstream>
#include <iterator>
#include <sanitizer/asan_interface.h>
#include <sstream>
#include <string>
#include <vector>

CASE(reserved) {
  std::vector<int> v(3);
  v.reserve(100);
  v[2 + wrong] = 1;
}
// CHECK-LABEL: case reserved:
// CHECK: ERROR: VptrSanitizer: container-overflow
// CHECK: Write access to a part of a container that holds no element.
// CHECK: 12 bytes inside a 400-byte block

CASE(end_after_growth) {
  std::vector<char> v;
  for (int i = 0; i < ten + 3; i++)
    v.push_back(1); // NOLINT(performance-inefficient-vector-operation)
  sink = *(v.end() - 1 + wrong) != 0;
}
// CHECK-LABEL: case end_after_growth:
// CHECK: ERROR: VptrSanitizer: container-overflow

CASE(cleared_and_moved) {
  std::vector<long> v(1000), other;
  long *last = &v.back();
  if (wrong)
    v.clear();
  std::vector<long> moved(std::move(v));
  other.swap(moved);
  peek(last);
}
// CHECK-LABEL: case cleared_and_moved:
// CHECK: ERROR: VptrSanitizer: container-overflow

CASE(large) {
  std::vector<long> v(100000);
  v.resize(100000 - wrong);
  memset(v.data(), 0, 80000 * ten);
}
// CHECK-LABEL: case large:
// CHECK: Write access by memset to a part of a container

CASE(empty_pop) {
  std::vector<int> v(1);
  for (int i = 0; i <= wrong; i++)
    v.pop_back();
}
// CHECK-LABEL: case empty_pop:
// CHECK: as pop_back does to an empty one

CASE(empty_string_pop) {
  std::string s(ten - 9, 'x');
  for (int i = 0; i <= wrong; i++)
    s.pop_back();
}
// CHECK-LABEL: case empty_string_pop:
// CHECK: ERROR: VptrSanitizer: container-overflow

CASE(short_string) {
  std::string s = "abc";
  sink = s[ten - 7 + wrong] != 0;
}
// CHECK-LABEL: case short_string:
// CHECK: ERROR: VptrSanitizer: container-overflow
// CHECK: Index 4 is outside the string, which has 3 elements.

CASE(back_of_empty_string) {
  const std::string s(1 - wrong, 'x');
  sink = s.back() != 0;
}
// CHECK-LABEL: case back_of_empty_string:
// CHECK: Index -1 is outside the string

CASE(string_buffer) {
  std::wstring s;
  wrong ? s.reserve(100) : s.resize(100);
  memset(&s[0], 1, ten * 10);
}
// CHECK-LABEL: case string_buffer:
// CHECK: ERROR: VptrSanitizer: container-overflow

CASE(read_into_reserved) {
  std::vector<char> v;
  wrong ? v.reserve(100) : v.resize(100);
  std::ifstream("/dev/zero").read(v.data(), 50);
}
// CHECK-LABEL: case read_into_reserved:
// CHECK: ERROR: VptrSanitizer: container-overflow

CASE(from_input_range) {
  std::istringstream in("1 2 3");
  const std::vector<long> v{std::istream_iterator<long>(in), std::istream_iterator<long>()};
  sink = v[2 + wrong];
}
// CHECK-LABEL: case from_input_range:
// CHECK: ERROR: VptrSanitizer: container-overflow

CASE(moved_by_outer_vector) {
  std::vector<std::vector<long>> rows(2, {1});
  rows[1].reserve(10);
  rows.emplace_back();
  sink = rows[1][wrong];
}
// CHECK-LABEL: case moved_by_outer_vector:
// CHECK: ERROR: VptrSanitizer: container-overflow

#ifdef _LIBCPP_VERSION
CASE(deque_from_list) {
  const std::deque<int> d{1, 2, 3};
  sink = d[2 + wrong];
}
// DEQUE-LABEL: case deque_from_list:
// DEQUE: ERROR: VptrSanitizer: container-overflow

CASE(deque_front) {
  std::deque<long> d(2000);
  long *first = &d.front();
  if (wrong)
    d.pop_front();
  peek(first);
}
// DEQUE-LABEL: case deque_front:
// DEQUE: ERROR: VptrSanitizer: container-overflow

CASE(deque_back) {
  std::deque<int> d;
  for (int i = 0; i < 1500; i++)
    d.push_back(i);
  sink = d[1499 + wrong];
}
// DEQUE-LABEL: case deque_back:
// DEQUE: ERROR: VptrSanitizer: container-overflow
#endif

CASE(own_container) {
  char *storage = new char[29];
  __sanitizer_annotate_contiguous_container(storage, storage + 29, storage + 29, storage + 3);
  __sanitizer_annotate_contiguous_container(storage, storage + 29, storage + 3, storage + 10);
  REQUIRE(__sanitizer_verify_contiguous_container(storage, storage + 10, storage + 29));
  REQUIRE(__sanitizer_contiguous_container_find_bad_address(storage, storage + 12, storage + 29) == storage + 10);
  poke(storage, 9 + wrong);
  delete[] storage;
}
// CHECK-LABEL: case own_container:
// CHECK: ERROR: VptrSanitizer: container-overflow

CASE(own_ring) {
  alignas(8) char ring[64];
  __sanitizer_annotate_double_ended_contiguous_container(ring, ring + 64, ring, ring + 64, ring + 16, ring + 20);
  REQUIRE(__sanitizer_verify_double_ended_contiguous_container(ring, ring + 16, ring + 20, ring + 64));
  poke(ring, 16 - wrong);
  __sanitizer_annotate_double_ended_contiguous_container(ring, ring + 64, ring + 16, ring + 20, ring, ring + 64);
  memset(ring, 0, ten + 54);
}
// CHECK-LABEL: case own_ring:
// CHECK: ERROR: VptrSanitizer: container-overflow

CASE(bad_annotation) {
  long storage[4];
  __sanitizer_annotate_contiguous_container(storage, storage + 4, storage + 4, storage + 4 + wrong);
}
// CHECK-LABEL: case bad_annotation:
// CHECK: ERROR: VptrSanitizer: bad-argument

// Applies random changes, and reads every element after each.
template <class Container, class Value> static void churn(Value value) {
  Container a, b;
  for (int round = 0; round < 1500; round++) {
    const size_t count = rand() % 3 ? rand() % 9 : rand() % 700, at = rand() % (a.size() + 1);
    switch (rand() % 12) {
    case 0:
      a.insert(a.begin() + at, count, value);
      break;
    case 1:
      a.erase(a.begin() + at, a.begin() + std::min(at + count, a.size()));
      break;
    case 2:
      a.resize(count);
      break;
    case 3:
      a.assign(b.begin(), b.end());
      break;
    case 4:
      std::swap(a, b);
      break;
    case 5:
      b = std::move(a), a.clear();
      break;
    case 6:
      a = b;
      break;
    case 7:
      std::fill_n(std::back_inserter(a), count, value);
      break;
    case 8:
      a.shrink_to_fit();
      break;
    case 9:
      a.erase(a.begin(), a.begin() + at);
      break;
    case 10:
      a.insert(a.begin(), b.begin(), b.begin() + std::min(count, b.size()));
      break;
    default:
      for (size_t i = 0; i < count && !a.empty(); i++) {
        const Value last = a.back();
        a.pop_back();
        sink = last == value;
      }
    }
    sink = std::count(a.begin(), a.end(), value);
  }
}

VALID(random_changes) {
  churn<std::vector<char>>('x');
  churn<std::vector<int>>(7);
  churn<std::vector<std::string>>(std::string(30, 'x'));
  churn<std::vector<std::deque<int>>>(std::deque<int>(1));
  churn<std::string>('x');
  churn<std::u32string>(U'x');
  churn<std::deque<char>>('x');
  churn<std::deque<std::string>>(std::string(30, 'x'));
}

VALID(grown_indirectly) {
  std::vector<int> v;
  v.reserve(1000);
  void (std::vector<int>::*append)(const int &) = &std::vector<int>::push_back;
  for (int i = 0; i < 900; i++)
    (v.*append)(i);
  REQUIRE(v[899] == 899);
  std::string line;
  line.reserve(5000);
  std::istringstream in(std::string(3000, 'x') + "\nshort\n" + std::string(4000, 'y'));
  while (std::getline(in, line))
    REQUIRE(strlen(line.c_str()) == line.size());
}

template <class Character> static size_t streamed() {
  std::basic_ostringstream<Character> out, other;
  const Character word[5] = {'h', 'e', 'l', 'l', 'o'};
  for (int i = 0; i < 400; i++) {
    out.write(word, 5);
    if (i % 100 == 50)
      out.swap(other);
  }
  return out.str().size() + other.str().size();
}

VALID(put_areas) {
  REQUIRE(streamed<char16_t>() == 2000 && streamed<char32_t>() == 2000 && streamed<char>() == 2000);
  std::string buffer;
  buffer.reserve(500);
  std::ostringstream out;
  out.str(std::move(buffer));
  std::fill_n(std::ostreambuf_iterator<char>(out), 100, 'y');
  REQUIRE(out.str().size() == 100);
}

VALID(unpoisoned) {
  std::vector<char> v(10);
  v.reserve(100);
  __asan_unpoison_memory_region(v.data(), v.capacity());
  REQUIRE(!__asan_region_is_poisoned(v.data(), 100) && __asan_address_is_poisoned(v.data() + 100));
  memset(v.data(), 0, ten * 10);
}

VALID(throwing_element) {
  struct Fragile {
    long words[40] = {};
    Fragile() {
      if (++sink == 5) throw 1;
    }
  };
  std::vector<Fragile> v;
  v.reserve(20);
  try {
    v.resize(10);
  } catch (int) {
  }
  v.resize(15);
  peek(&v[14]);
}
