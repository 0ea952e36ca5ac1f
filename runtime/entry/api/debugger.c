/* entry/api/debugger.c: what gdb's script calls. */
#include "base/bits.h"
#include "os/output.h"
#include "report/fault.h"
#include "vptrsan/vptrsan.h"

static char description[256 * KB];

static void capture_description(void *address) {
  output_capture(&(struct text){description, 0, sizeof description});
  vptrsan_describe(address);
  output_capture(NULL);
}

/* The program's stderr may be a file, or on another machine than the debugger. */
EXPORT const char *__vptrsan_describe_to_string(void *address) {
  report_exclusively(capture_description, address);
  return description;
}
