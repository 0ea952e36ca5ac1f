// A thousand threads allocate at once, and are all still alive at the leak check.
// RUN: %vptrsan_cxx -O1 -pthread %s -o %t && %t 2>&1 | count 0
#include <pthread.h>
#include <string>
#include <unistd.h>

enum {
  THREADS = 1000
};
static pthread_barrier_t all_have_allocated;

static void *grow_string(void *) {
  std::string text;
  while (text.size() < 1000) text += "0123456789abcdef";
  pthread_barrier_wait(&all_have_allocated);
  pause();
  _exit(text[0]);
}

int main() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 1 << 16);
  pthread_barrier_init(&all_have_allocated, nullptr, THREADS + 1);
  for (int i = 0; i < THREADS; i++) {
    pthread_t thread;
    if (pthread_create(&thread, &attributes, grow_string, nullptr)) return 1;
  }
  pthread_barrier_wait(&all_have_allocated);
}
