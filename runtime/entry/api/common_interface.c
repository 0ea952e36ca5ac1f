/* entry/api/common_interface.c: the functions of <sanitizer/common_interface_defs.h> that direct or
 * print reports, and vptrsan_describe. */
#include "entry/abi/faults.h"
#include "os/logs.h"
#include "os/output.h"
#include "report/describe_object.h"
#include "report/fault.h"
#include "report/print.h"
#include "report/report.h"
#include "trace/unwind.h"
#include "vptrsan/vptrsan.h"
#include <dlfcn.h>

#pragma GCC visibility push(default)
#include <sanitizer/common_interface_defs.h>
#pragma GCC visibility pop

void __sanitizer_set_death_callback(void (*callback)(void)) { report_set_death_callback(callback); }
int __sanitizer_acquire_crash_state(void) { return report_acquire_crash_state(); }
void __sanitizer_set_report_path(const char *path) { output_set_path(path); }
void __sanitizer_set_report_fd(void *fd) { output_set_descriptor((int)(intptr_t)fd); }
const char *__sanitizer_get_report_path(void) { return logs_path(LOG_TEXT); }
/* The runtime opens nothing ahead of a report, so it has nothing to prepare for a sandbox. */
void __sanitizer_sandbox_on_notify(__sanitizer_sandbox_arguments *args) { (void)args; }

/* libFuzzer and the other sanitizers define these functions too. The link flags divert the
 * program's calls to the `__wrap_` names, which pass each call on to both runtimes. */
#define DIVERTED(name, type)                                                                       \
  EXPORT void __wrap_##name(type value);                                                           \
  void __wrap_##name(type value) {                                                                 \
    name(value);                                                                                   \
    __typeof__(name) *const first = (__typeof__(name) *)dlsym(RTLD_DEFAULT, #name);                \
    if (first && first != (name))                                                                  \
      first(value);                                                                                \
  }
DIVERTED(__sanitizer_set_death_callback, __typeof__(void (*)(void)))
DIVERTED(__sanitizer_set_report_path, const char *)
DIVERTED(__sanitizer_set_report_fd, void *)

static void print_own_stack(void *pc) {
  struct finding *f = finding_start();
  unwind_by_tables((uintptr_t)pc, f->frames, COUNT_OF(f->frames), &f->depth);
  print_stack(f->frames, f->depth);
}

void __sanitizer_print_stack_trace(void) {
  report_exclusively(print_own_stack, __builtin_return_address(0));
}

struct description {
  uintptr_t address;
  struct place place;
};

static void print_description(void *context) {
  const struct description *description = context;
  struct finding *f = finding_start();
  f->place = description->place;
  describe_address(f, description->address);
  print_sections(f);
}

void vptrsan_describe(const void *address) {
  const uintptr_t at = (uintptr_t)address;
  report_exclusively(print_description, &(struct description){at, faults_locate(at, THIS_FRAME())});
}
