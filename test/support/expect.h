// Helpers for tests that have a main of their own, because their RUN lines start one case at a time.
#pragma once
#include <cstdio>
#include <cstring>

// Prints a line if the condition is false. The test's CHECK lines forbid any such output.
#define EXPECT(...) ((__VA_ARGS__) ? 0 : std::printf("wrong at line %d\n", __LINE__))
#define EXPECT_THROW(...) \
  try {                   \
    __VA_ARGS__;          \
    EXPECT(false);        \
  } catch (int) {         \
  }

// Runs the function if the program's argument names it.
#define RUN_IF_NAMED(function) \
  if (argc > 1 && !std::strcmp(argv[1], #function)) function()

alignas(16) inline char arena[1024];

// Keeps the optimiser from knowing what a pointer points to.
template <class T> T *hide(T *pointer) {
  T *volatile hidden = pointer;
  return hidden;
}
