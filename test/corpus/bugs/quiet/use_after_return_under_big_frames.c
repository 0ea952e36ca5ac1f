// KIND: stack-use-after-return
// A use after return, below many callers that hold PATH_MAX buffers.
#include <stdio.h>
static int *stale;
__attribute__((noinline)) static void remember(int *p) { stale = p; }
__attribute__((noinline)) static void leaf(void) {
  int counts[16] = {1};
  remember(counts);
}
__attribute__((noinline)) static int walk(int depth) {
  char path[4096], entry[4096], name[64];
  snprintf(path, sizeof path, "%d", depth);
  snprintf(entry, sizeof entry, "%s", path);
  if (depth) return walk(depth - 1) + entry[0];
  leaf();
  return *stale; // FAULT
}
int main(void) {
  walk(40);
  return 0;
}
