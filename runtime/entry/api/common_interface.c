/* entry/api/common_interface.c: <sanitizer/common_interface_defs.h>, and vptrsan_describe. */
#include "base/bits.h"
#include "entry/abi/faults.h"
#include "os/logs.h"
#include "os/modules.h"
#include "os/output.h"
#include "os/process.h"
#include "report/describe.h"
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
/* Nothing is opened ahead of a report, so there is nothing to prepare. */
void __sanitizer_sandbox_on_notify(__sanitizer_sandbox_arguments *args) { (void)args; }

/* libFuzzer and the other sanitizers have their own definitions, so the link flags divert the
 * program's calls here, where both runtimes hear of them. */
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

struct symbolize_request {
  uintptr_t pc;
  const char *format;
  struct text out;
};

static void add_directive(struct text *out, char directive, const struct location *where) {
  if (directive == 'p')
    text_add(out, "0x%zx", where->pc);
  else if (directive == 'm')
    text_add(out, "%.*s", SLICE_ARGS(where->module));
  else if (directive == 'o')
    text_add(out, "0x%zx", where->module_offset);
  else if (directive == 'f' || directive == 'g' || (directive == 'F' && where->function.size))
    text_add(out, "%s%.*s", directive == 'F' ? "in " : "", SLICE_ARGS(where->function));
  else if (directive == 's')
    text_add(out, "%.*s", SLICE_ARGS(where->file));
  else if (directive == 'l' || directive == 'c')
    text_add(out, "%lu", directive == 'l' ? where->line : where->column);
  else if (directive == 'L' || directive == 'S' || directive == 'M')
    print_place(out, where);
  else if (directive == '%')
    text_add(out, "%%");
}

/* The result is one such string for each inlined frame, and then an empty one. */
static void add_string(struct symbolize_request *request, const struct location *where) {
  for (const char *at = request->format; *at; at++)
    if (*at == '%' && at[1])
      add_directive(&request->out, *++at, where);
    else
      text_add(&request->out, "%c", *at);
  text_add(&request->out, "%c", 0);
}

static void symbolize_into(void *context) {
  struct symbolize_request *request = context;
  for (struct symbols s = symbolize(request->pc - 1); symbolize_next(&s);)
    add_string(request, &s.location);
}

void __sanitizer_symbolize_pc(void *pc, const char *fmt, char *out_buf, size_t out_buf_size) {
  if (!out_buf_size)
    return;
  out_buf[0] = 0;
  report_exclusively(symbolize_into,
                     &(struct symbolize_request){(uintptr_t)pc, fmt, {out_buf, 0, out_buf_size}});
}

/* It knows the variables that have redzones, and those that a module exports. */
void __sanitizer_symbolize_global(void *data_ptr, const char *fmt, char *out_buf,
                                  size_t out_buf_size) {
  if (!out_buf_size)
    return;
  out_buf[0] = 0;
  struct location where = {.pc = (uintptr_t)data_ptr};
  const struct place place = faults_locate(where.pc, THIS_FRAME());
  Dl_info exported;
  if (place.kind == PLACE_GLOBAL && is_within(where.pc, place.begin, place.size)) {
    where.function = describe_variable_name(&place);
  } else if (dladdr(data_ptr, &exported)) {
    where.function = slice_of(exported.dli_sname);
  }
  if (where.function.size)
    add_string(&(struct symbolize_request){0, fmt, {out_buf, 0, out_buf_size}}, &where);
}

int __sanitizer_get_module_and_offset_for_pc(void *pc, char *module_path, size_t module_path_len,
                                             void **pc_offset) {
  struct module module;
  if (!modules_find((uintptr_t)pc, &module))
    return 0;
  if (module_path)
    text_add_raw(&(struct text){module_path, 0, module_path_len},
                 slice_of(module.path[0] ? module.path : process_executable()));
  if (pc_offset)
    *pc_offset = (void *)((uintptr_t)pc - module.bias);
  return 1;
}

/* Frames find their own way across fiber switches, so these mostly answer the caller's questions.
 */
static THREAD_LOCAL struct fiber_stack {
  const void *bottom;
  size_t size;
} current_fiber, next_fiber;

void __sanitizer_start_switch_fiber(void **fake_stack_save, const void *bottom, size_t size) {
  if (fake_stack_save)
    *fake_stack_save = NULL;
  if (!current_fiber.size && threads_stack_holds((uintptr_t)THIS_FRAME()))
    current_fiber = (struct fiber_stack){(const void *)this_thread.stack_low,
                                         this_thread.stack_top - this_thread.stack_low};
  next_fiber = (struct fiber_stack){bottom, size};
}

void __sanitizer_finish_switch_fiber(void *fake_stack_save, const void **bottom_old,
                                     size_t *size_old) {
  (void)fake_stack_save;
  if (bottom_old)
    *bottom_old = current_fiber.bottom;
  if (size_old)
    *size_old = current_fiber.size;
  current_fiber = next_fiber;
}
