// KIND: none
// A recursion guard that measures the stack from the address of a local that is also used.
#include <pthread.h>
#include <stdio.h>
#include <stdint.h>
static uintptr_t base;
static int parse(int depth) {
  char token[32];
  snprintf(token, sizeof token, "%d", depth);
  if (base - (uintptr_t)token > 4 << 20) return -1; /* "too much recursion" */
  return depth ? parse(depth - 1) : 0;
}
int main(void) {
  base = (uintptr_t)__builtin_frame_address(0);
  return parse(10) != 0;
}
