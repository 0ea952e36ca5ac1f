/* entry/api/symbolize_interface.c: the functions of <sanitizer/common_interface_defs.h> that name
 * an address. */
#include "base/bits.h"
#include "entry/abi/faults.h"
#include "os/modules.h"
#include "os/process.h"
#include "report/describe_place.h"
#include "report/print.h"
#include <dlfcn.h>

#pragma GCC visibility push(default)
#include <sanitizer/common_interface_defs.h>
#pragma GCC visibility pop

struct symbolize_request {
  uintptr_t pc;
  const char *format;
  struct text out;
};

/* Expands one % directive of the sanitizers' stack_trace_format. */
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

/* Formats one location, and ends it with a zero byte. The caller gets one such string for each
 * inlined frame, and then an empty one. */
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

/* This can name only the variables that have redzones, and those that a module exports. */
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
