// The harness of the tests that go through the checked libc functions, one row for each.
//
// A row makes one call that needs the block `p` to have exactly the stated size. Each row runs in a
// child process, in the mode that the program's argument names:
//   right   p has that size, and nothing may be reported;
//   wrong   p lacks the last byte, and the report must name the function;
//   vptr    a live object lies at p, and a function that writes must be reported for hitting its vptr.
// Functions are found by name, so that the compiler can neither fold a call nor swap it for another.
#include "child.h"
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <new>

struct Victim {
  virtual void poke() {}
};

static const char *mode, *function;
static char *p;
static size_t room, wide_room; // The size of p, which the `_chk` variants are given.
static char spare[4096];
static int rows, failures;

static bool is_mode(const char *name) { return !strcmp(mode, name); }

template <class... Arguments> static long call(Arguments... arguments) {
  return reinterpret_cast<long (*)(...)>(dlsym(RTLD_DEFAULT, function))(arguments...);
}

// Calls the function with `leading`, and then with a va_list that holds `last`.
template <class... Leading> struct WithList {
  static long go(Leading... leading, int marker, ...) {
    va_list list;
    va_start(list, marker);
    const long result = call(leading..., list);
    va_end(list);
    return result;
  }
};
template <class Last, class... Leading> static long call_with_list(Last last, Leading... leading) {
  return WithList<Leading...>::go(leading..., 0, last);
}

// Copies `contents` to p unchecked. That includes the byte past the end of a short p, so that a wrong
// call does just what a right one does.
__attribute__((disable_sanitizer_instrumentation, noinline)) static void fill(const void *contents, size_t size) {
  for (size_t i = 0; i < size; i++) static_cast<volatile char *>(p)[i] = static_cast<const char *>(contents)[i];
}

// Returns true in the child, which is to make the call.
static bool begin_row(const char *name, size_t size, const void *contents, int line) {
  if (is_mode("vptr") && contents) return false;
  function = name;
  int ends[2];
  if (pipe(ends)) abort();
  const pid_t child = child_start(ends[1]);
  if (!child) {
    room = is_mode("vptr") ? size + sizeof(Victim) : size - is_mode("wrong");
    wide_room = room / sizeof(wchar_t);
    p = static_cast<char *>(calloc(room, 1));
    if (contents) fill(contents, size);
    if (is_mode("vptr")) new (p) Victim;
    return true;
  }
  close(ends[1]);
  static char said[1 << 16];
  size_t used = 0;
  for (ssize_t got; (got = read(ends[0], said + used, sizeof said - used - 1)) > 0;) used += got;
  said[used] = 0;
  close(ends[0]);
  int status;
  waitpid(child, &status, 0);
  // A report names a `_chk` variant by the plain name, which is a part of its own.
  char named[64] = "";
  if (const char *by = strstr(said, "access by ")) sscanf(by, "access by %63s", named);
  const bool is_named = named[0] && (strstr(name, named) || !strcmp(name, "__getdelim"));
  const bool is_expected = is_mode("right") ? status == 0 && !strstr(said, "Sanitizer")
                                            : is_named && strstr(said, is_mode("wrong") ? "heap-buffer-overflow" : "vptr-corrupted");
  if (!is_expected) printf("line %d: %s: status %#x: %.300s\n", line, name, status, said);
  fflush(stdout);
  failures += !is_expected;
  rows++;
  return false;
}

#define ROW(name, size, contents, ...)                     \
  do {                                                     \
    if (!begin_row(name, size, contents, __LINE__)) break; \
    __VA_ARGS__;                                           \
    _exit(0);                                              \
  } while (false)
// The call writes all of p; reads a string in p; or uses p, which starts as a copy of `value`.
#define WRITES(name, size, ...) ROW(name, size, nullptr, __VA_ARGS__)
#define READS(name, text, ...) ROW(name, sizeof(text), text, __VA_ARGS__)
#define USES(name, value, ...) ROW(name, sizeof(value), &(value), __VA_ARGS__)

template <size_t N> struct Names {
  const char *all[N];
  const char *const *begin() const { return all; }
  const char *const *end() const { return all + N; }
};
template <class... T> Names(T...) -> Names<sizeof...(T)>;
#define EACH(...) for (const char *name : Names{__VA_ARGS__})

// Returns a descriptor from which `text` can be read.
static inline int source(const char *text = "1234567\n") {
  int ends[2];
  if (pipe(ends) || write(ends[1], text, strlen(text)) < 0) abort();
  close(ends[1]);
  return ends[0];
}
static inline FILE *stream(const char *text = "1234567\n") { return fdopen(source(text), "r"); }

static void go_through_rows();

int main(int, char **argv) {
  mode = argv[1];
  go_through_rows();
  printf("%s: %d of %d rows failed\n", mode, failures, rows);
  return failures || !rows;
}
