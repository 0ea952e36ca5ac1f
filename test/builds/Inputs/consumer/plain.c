#include <vptrsan/vptrsan.h>
#ifdef __SANITIZE_VPTR__
#warning The sanitizer is on.
#endif

VPTRSAN_NO_CHECK int main(void) {
  int unused; /* -Werror would refuse it. */
  return 0;
}
