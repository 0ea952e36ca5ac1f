/* Says whether a wrapper compiled it. Valid as C and as C++. */
#include <stdio.h>

int main(void) {
#ifdef __SANITIZE_VPTR__
  puts("hello, instrumented");
#else
  puts("hello, plain");
#endif
  return 0;
}
