// The services that prelude.h declares. One file of each generated program includes this.
#pragma once
#include "prelude.h"

#ifdef STANDARD_LIBRARY
#include <pthread.h>
#else
extern "C" int pthread_create(unsigned long *, const void *, void *(*)(void *), void *);
extern "C" int pthread_join(unsigned long, void **);
#endif

int fault, fuse;
static unsigned long checksum;
alignas(16) static char slots[16][SlotSize];
static size_t slots_used = 1; // The first is the arena.
static void *free_slots;

void burn_fuse() {
  if (fuse && !--fuse)
    throw 0;
}

// A sum, since files construct their static objects in no fixed order.
void note(long value) {
  __atomic_fetch_add(&checksum, (value + 1) * 0x9e3779b97f4a7c15 >> 7, __ATOMIC_RELAXED);
}
void print_checksum() { printf("%lx\n", checksum); }

void *arena() { return slots[0]; }

void *pool_take() {
  void *slot = free_slots;
  if (!slot)
    return slots[slots_used++];
  free_slots = *static_cast<void **>(slot);
  return slot;
}

// As in most pools, the link goes where the vptr was.
void pool_give(void *slot) {
  *static_cast<void **>(slot) = free_slots;
  free_slots = slot;
}

void run_in_thread(void (*work)()) {
  unsigned long thread;
  const auto start = [](void *function) -> void * {
    reinterpret_cast<void (*)()>(function)();
    return nullptr;
  };
  pthread_create(&thread, nullptr, start, reinterpret_cast<void *>(work));
  pthread_join(thread, nullptr);
}

void run_in_two_threads(void (*work)(int side)) {
  unsigned long thread;
  const auto start = [](void *function) -> void * {
    reinterpret_cast<void (*)(int)>(function)(1);
    return nullptr;
  };
  pthread_create(&thread, nullptr, start, reinterpret_cast<void *>(work));
  work(0);
  pthread_join(thread, nullptr);
}
