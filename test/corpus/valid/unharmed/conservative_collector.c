// KIND: none
// A home-made collector scans the stack for roots, as in Ruby, JavaScriptCore, MicroPython and Guile.
#include <setjmp.h>
#include <stdlib.h>
static char *bottom;
static int *block;
__attribute__((noinline, no_sanitize("address"))) static int is_rooted(unsigned long hidden) {
  for (unsigned long *at = __builtin_frame_address(0); (char *)at < bottom; at++)
    if (~*at == hidden) return 1;
  return 0;
}
static unsigned long hidden;
__attribute__((noinline)) static void make(int **out) {
  *out = malloc(4);
  hidden = ~(unsigned long)*out;
}
__attribute__((noinline)) static int work(void) {
  int *roots[2] = {0};
  make(&roots[0]);
  int ok = is_rooted(hidden);
  free(roots[0]);
  return ok;
}
int main(void) {
  bottom = __builtin_frame_address(0);
  return !work();
}
