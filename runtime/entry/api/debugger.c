/* entry/api/debugger.c: the function that vptrsan's gdb script calls. */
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

/* Returns the text that vptrsan_describe would print. The debugger prints it itself, because the
 * program's stderr may be a file, or on another machine. */
EXPORT const char *__vptrsan_describe_to_string(void *address) {
  report_exclusively(capture_description, address);
  return description;
}
