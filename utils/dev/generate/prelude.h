// What every generated program starts with. Standard headers would take most of the compile time.
#pragma once
using size_t = decltype(sizeof 0);

#ifdef STANDARD_LIBRARY
#include <optional>
#include <typeinfo>
#include <variant>
#include <vector>
template <class T> using Vector = std::vector<T>;
template <class T> using Optional = std::optional<T>;
template <class First, class T> using Variant = std::variant<First, T>;
#else
inline void *operator new(size_t, void *place) noexcept { return place; }
inline void operator delete(void *, void *) noexcept {}

namespace std {
class type_info {
public:
  virtual ~type_info();
  const char *name() const { return mangled; }

private:
  const char *mangled;
};
} // namespace std

template <class T> class Vector {
public:
  ~Vector() {
    while (count)
      pop_back();
    ::operator delete(items);
  }
  void reserve(size_t capacity) {
    T *moved = static_cast<T *>(::operator new(capacity * sizeof(T)));
    for (size_t i = 0; i < count; i++) {
      ::new (moved + i) T(static_cast<T &&>(items[i]));
      items[i].~T();
    }
    ::operator delete(items);
    items = moved;
  }
  T &emplace_back() { return *::new (items + count++) T(); }
  void pop_back() { items[--count].~T(); }

private:
  T *items = nullptr;
  size_t count = 0;
};

template <class T> class Optional {
public:
  Optional() {}
  ~Optional() { reset(); }
  T &emplace() {
    reset();
    is_full = true;
    return *::new (&item) T();
  }
  void reset() {
    if (is_full)
      item.~T();
    is_full = false;
  }

private:
  bool is_full = false;
  union {
    T item;
  };
};

// The first alternative is trivial.
template <class First, class T> class Variant {
public:
  Variant() : first() {}
  ~Variant() { emplace<0>(); }
  template <int Index> auto &emplace() {
    if (index)
      second.~T();
    index = Index;
    if constexpr (Index == 0)
      return *::new (&first) First();
    else
      return *::new (&second) T();
  }

private:
  union {
    First first;
    T second;
  };
  char index = 0;
};
#endif

extern "C" {
int printf(const char *, ...);
int atoi(const char *) noexcept;
}

enum { SlotSize = 4096 };

// Keeps the optimiser from knowing what a pointer points to.
template <class T> T *hide(T *pointer) {
  T *volatile hidden = pointer;
  return hidden;
}

template <class T> void destroy_at(T *object) { object->~T(); }

// Programs put this in the storage of destroyed objects.
struct Stranger {
  int word;
};

// These are in support.h, which one of the program's files includes.
extern int fault; // The number of the fault to commit, or 0.
extern int fuse;  // Unless it is 0, the constructor that counts it down to 0 throws.
void burn_fuse();
void note(long value);
void print_checksum();
void *arena();
void *pool_take();
void pool_give(void *slot);
void run_in_thread(void (*work)());
void run_in_two_threads(void (*work)(int side));
