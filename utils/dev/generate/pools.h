// The pools of generated programs. Each kind of slots keeps its free list in another way.
#pragma once
#include "prelude.h"

enum { PoolSize = 4 };

// The link is in the first bytes of a free slot.
template <class T> struct LinkedSlots {
  union Slot {
    Slot *next;
    alignas(T) char bytes[sizeof(T)];
  } slots[PoolSize];
  Slot *head = nullptr;
  int used = 0;

  void *allocate() {
    Slot *slot = head;
    if (!slot)
      return &slots[used++];
    head = slot->next;
    return slot;
  }
  void deallocate(void *place) {
    Slot *slot = static_cast<Slot *>(place);
    slot->next = head;
    head = slot;
  }
  void give(void *place) { deallocate(place); }
};

// The list is outside the slots, and only the name `deallocate` shows that one is released.
template <class T> struct ListedSlots {
  alignas(T) char slots[PoolSize][sizeof(T)];
  void *list[PoolSize];
  int used = 0, listed = 0;

  void *allocate() { return listed ? list[--listed] : slots[used++]; }
  void deallocate(void *place) { list[listed++] = place; }
  void give(void *place) { deallocate(place); }
};

// Nothing shows that a slot is released.
template <class T> struct FlaggedSlots {
  bool is_taken[PoolSize] = {};
  alignas(T) char slots[PoolSize][sizeof(T)];

  void *allocate() {
    int index = 0;
    while (is_taken[index])
      index++;
    is_taken[index] = true;
    return slots[index];
  }
  void give(void *place) { is_taken[(static_cast<char *>(place) - slots[0]) / sizeof(T)] = false; }
};

template <template <class> class Slots, class T> struct Pool {
  Slots<T> slots;

  T *create() { return ::new (slots.allocate()) T(); }
  void destroy(T *object) {
    object->~T();
    slots.give(object);
  }
};

// The link is a member of the destroyed object.
template <class T> struct MemberPool {
  alignas(T) char slots[PoolSize][sizeof(T)];
  T *head = nullptr;
  int used = 0;

  T *create() {
    T *place = head;
    if (place)
      head = place->next;
    else
      place = reinterpret_cast<T *>(slots[used++]);
    return ::new (place) T();
  }
  void destroy(T *object) {
    object->~T();
    object->next = head;
    head = object;
  }
};
