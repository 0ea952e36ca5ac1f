/* os/linux/debugger.c: hands control to a debugger. */
#include "os/debugger.h"
#include "os/files.h"

/* vptrsan's gdb script reads this. It is 0 except during a stop. */
EXPORT volatile uintptr_t __vptrsan_fault_pc;

static bool find_tracer(struct slice line, void *path) {
  if (!slice_consume(&line, "TracerPid:"))
    return true;
  text_add(path, "/proc/%.*s/comm", SLICE_ARGS(slice_trim(line)));
  return false;
}

bool debugger_is_attached(void) {
  TEXT_ON_STACK(path, 64);
  TEXT_ON_STACK(name, 32);
  files_for_each_line("/proc/thread-self/status", find_tracer, &path);
  files_read(path.data, &name);
  return slice_contains(text_slice(&name), "gdb") || slice_contains(text_slice(&name), "lldb");
}

void debugger_stop_at(uintptr_t return_address) {
  __vptrsan_fault_pc = return_address;
  __builtin_debugtrap();
  __vptrsan_fault_pc = 0;
}
