// A leak rule may name the allocator that was called, or a frame 30 deep, as in LeakSanitizer.
// RUN: %vptrsan_cxx -g %s -o %t.0 && %vptrsan_cxx -O2 %s -o %t.2
// DEFINE: %{rule} =
// DEFINE: %{covers} =
// DEFINE: %{run} = env LSAN_OPTIONS=suppressions=%t.supp
// DEFINE: %{check} = echo 'leak:%{rule}' > %t.supp && %{run} %t.0 %{covers} && %{run} %t.2 %{covers} && not %{run} %t.0 %{covers} valloc && not %{run} %t.2 %{covers} valloc
// REDEFINE: %{rule} = malloc
// REDEFINE: %{covers} = malloc large
// RUN: %{check}
// REDEFINE: %{rule} = calloc
// REDEFINE: %{covers} = calloc
// RUN: %{check}
// REDEFINE: %{rule} = fun:^realloc$
// REDEFINE: %{covers} = realloc
// RUN: %{check}
// REDEFINE: %{rule} = strdup
// REDEFINE: %{covers} = strdup
// RUN: %{check}
// REDEFINE: %{rule} = posix_memalign
// REDEFINE: %{covers} = posix_memalign
// RUN: %{check}
// REDEFINE: %{rule} = operator new
// REDEFINE: %{covers} = new array nothrow
// RUN: %{check}
// REDEFINE: %{rule} = operator new[]
// REDEFINE: %{covers} = array
// RUN: %{check}
// REDEFINE: %{rule} = vendor_start
// REDEFINE: %{covers} = deep
// RUN: %{check}
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>

static void *volatile sink;

#define CALLED __attribute__((noinline, disable_tail_calls)) static void

CALLED descend(int levels) {
  if (levels)
    descend(levels - 1);
  else
    sink = malloc(1);
}

CALLED vendor_start() { descend(27); }

CALLED leak(const char *name) {
  const std::string_view how = name;
  void *block;
  if (how == "malloc") sink = malloc(1);
  if (how == "large") sink = malloc(1 << 20);
  if (how == "calloc") sink = calloc(1, 1);
  if (how == "realloc") sink = realloc(sink, 1);
  if (how == "strdup") sink = strdup(name);
  if (how == "posix_memalign" && !posix_memalign(&block, 64, 1)) sink = block;
  if (how == "valloc") sink = valloc(1);
  if (how == "new") sink = new int;
  if (how == "array") sink = new int[2];
  if (how == "nothrow") sink = new (std::nothrow) int;
  if (how == "deep") vendor_start();
  sink = nullptr;
}

int main(int count, char **arguments) {
  for (int i = 1; i < count; i++) leak(arguments[i]);
}
