// Each dlopen empties the event cache. No later thread may then repeat an earlier one's events.
// RUN: %vptrsan_cxx -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: %vptrsan_cxx -g -O2 -w -pthread %s -o %t
// RUN: env VPTRSAN_OPTIONS=symbolize=0 %t %t.so
#ifdef LIBRARY
int unused;
#else
#include "../support/child.h"
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <new>
#include <string>
#include <thread>

struct Job {
  virtual ~Job() = default;
  virtual int run() { return 0; }
};
alignas(Job) static char slot[sizeof(Job)];
static Job *volatile last;

__attribute__((noinline)) static void run_threads(int count) {
  for (volatile int i = 0; i < count; i = i + 1)
    std::thread([] {
      for (volatile int round = 0; round < 3; round = round + 1) {
        last = new (slot) Job;
        last->~Job();
      }
    }).join();
}

// Returns whether the report names the last thread, if `later` threads run after the load.
static bool names_last_thread(const char *library, int later) {
  constexpr int EARLIER = 8;
  FILE *report = tmpfile();
  const pid_t child = child_start(1);
  if (!child) {
    dup2(fileno(report), 2);
    run_threads(EARLIER);
    for (int i = 0; i < 4; i++) dlclose(dlopen(library, RTLD_NOW));
    run_threads(later);
    _exit(last->run());
  }
  child_wait(child);
  std::string text(1 << 16, 0);
  pread(fileno(report), text.data(), text.size(), 0);
  fclose(report);
  return text.find("constructed by thread T" + std::to_string(EARLIER + later) + " ") != std::string::npos;
}

int main(int, char **arguments) {
  for (int later = 1; later < 40; later++)
    if (!names_last_thread(arguments[1], later)) return later;
}
#endif
