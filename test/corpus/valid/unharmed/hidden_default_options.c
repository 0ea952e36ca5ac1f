// KIND: none
// FLAGS: -fvisibility=hidden
// ASan's runtime is linked statically, so it finds these hooks whatever their visibility.
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
const char *__asan_default_options(void) { return "detect_leaks=0"; }
void *volatile sink;
int main(void) {
  sink = malloc(10);
  sink = 0;
  return 0;
}
