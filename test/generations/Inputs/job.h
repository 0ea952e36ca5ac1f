#pragma once
#include <cstddef>

struct Job {
  static void *operator new(std::size_t);
  static void operator delete(void *);
  long runs = 0;
};
extern Job *current;

// Each of these makes `current` equal to `fresh`, or returns `fresh`.
void store(Job *fresh);
void store_unless_equal(Job *fresh);
Job *choose(Job *(*get_old)(), Job *fresh);
void unrelated();
