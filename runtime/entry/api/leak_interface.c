/* entry/api/leak_interface.c: the functions of <sanitizer/lsan_interface.h>. */
#include "base/options.h"
#include "leak/leak_check.h"
#include "os/output.h"
#include "report/report.h"

#pragma GCC visibility push(default)
#include <sanitizer/lsan_interface.h>
#pragma GCC visibility pop

int __lsan_do_recoverable_leak_check(void) {
  return leak_check_run((uintptr_t)__lsan_do_recoverable_leak_check, false);
}

void __lsan_do_leak_check(void) {
  const bool has_leaks = leak_check_run((uintptr_t)__lsan_do_leak_check, false);
  leak_check_finish();
  if (has_leaks && options.exitcode)
    report_die(0);
}

void __lsan_disable(void) { leak_check_pause(); }

void __lsan_enable(void) {
  if (!leak_check_resume())
    output_die("__lsan_enable was called without __lsan_disable.");
}

void __lsan_ignore_object(const void *p) { leak_check_set_ignored((uintptr_t)p, true); }

/* All memory that the program has mapped is a root already, so only a region in a heap block needs
 * any work. */
void __lsan_register_root_region(const void *p, size_t size) {
  if (size)
    __lsan_ignore_object(p);
}

void __lsan_unregister_root_region(const void *p, size_t size) {
  if (size)
    leak_check_set_ignored((uintptr_t)p, false);
}
