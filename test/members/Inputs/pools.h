// The kinds of pool that the tests in this folder destroy objects in.
#pragma once
#include <new>
#include <utility>

// The free list runs through the slots.
template <class T> struct LinkedPool {
  union Slot {
    Slot *next;
    alignas(T) char bytes[sizeof(T)];
  };
  Slot slots[4], *head = nullptr;
  LinkedPool() {
    for (Slot &slot : slots) slot.next = std::exchange(head, &slot);
  }
  void *take() { return std::exchange(head, head->next); }
  T *create() { return new (take()) T; }
  void destroy(T *object) {
    object->~T();
    Slot *slot = reinterpret_cast<Slot *>(object);
    slot->next = head;
    head = slot;
  }
};

// The free list is apart from the slots.
template <class T> struct ListedPool {
  alignas(T) char slots[4][sizeof(T)];
  void *spare[4] = {slots[0], slots[1], slots[2], slots[3]};
  int count = 4;
  T *create() { return new (spare[--count]) T; }
  void destroy(T *object) {
    object->~T();
    spare[count++] = object;
  }
};

// The optimiser cannot tell what the result points to.
template <class T> T *hidden(T *pointer) {
  T *volatile copy = pointer;
  return copy;
}
