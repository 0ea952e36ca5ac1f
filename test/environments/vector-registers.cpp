// A slow path keeps the whole of each vector register, also in a runtime that was built for AVX.
// RUN: rm -rf %t.build && mkdir %t.build
// RUN: printf 'cmake_minimum_required(VERSION 3.24)\nproject(runtime C ASM)\nset(PROJECT_SOURCE_DIR %src)\nset(CMAKE_LIBRARY_OUTPUT_DIRECTORY %t.build/lib)\nadd_subdirectory(%src/runtime runtime)\n' > %t.build/CMakeLists.txt
// RUN: env CC=%plain_cc CFLAGS="-O1 -march=x86-64-v3" cmake -S %t.build -B %t.build/out -G Ninja && cmake --build %t.build/out
// RUN: %vptrsan_cxx -O2 %s -o %t && %t
// RUN: env LD_LIBRARY_PATH=%t.build/lib %t
#include <immintrin.h>
#include <new>

struct Shape {
  virtual int corners() { return 0; }
  long size;
};

// The store lands on a live vptr, so it takes the slow path while `lanes` is in a register.
[[gnu::noinline, gnu::target("avx2")]] static double last_lane_after_store(double value, volatile long *place) {
  __m256d lanes = _mm256_set1_pd(value);
  asm volatile("" : "+x"(lanes));
  *place = 1;
  asm volatile("" : "+x"(lanes));
  return lanes[3];
}

int main(int count, char **) {
  if (!__builtin_cpu_supports("avx2")) return 0;
  void *arena = operator new(sizeof(Shape));
  Shape *volatile shape = new (arena) Shape;
  const double lane = last_lane_after_store(count, reinterpret_cast<long *>(shape));
  operator delete(arena);
  return lane != count;
}
