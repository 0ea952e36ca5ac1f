/* entry/api/debugger.c: the functions that vptrsan's gdb script and `vptrsan describe` call. */
#include "base/bits.h"
#include "entry/linux/core_library.h"
#include "os/core_dump.h"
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

/* Does the same in a process that has loaded a core file's memory, where no other thread runs. */
EXPORT const char *__vptrsan_describe_in_core(void *address) {
  core_after_fork();
  return __vptrsan_describe_to_string(address);
}

/* The script calls this before gdb writes a core file of a running program. */
EXPORT void __vptrsan_prepare_core(void) { core_dump_include_used_pages(); }
