/* entry/linux/heap_constructor.c: the heap library's constructor. It starts the parts that need
 * libc or the loader, and so cannot start with the first malloc. */
#include "base/options.h"
#include "entry/linux/fork.h"
#include "entry/linux/heap_library.h"
#include "entry/linux/inspect_requests.h"
#include "entry/linux/intercept.h"
#include "entry/linux/libc/compare_hooks.h"
#include "entry/linux/new_delete.h"
#include "entry/linux/ownership.h"
#include "entry/linux/signals.h"
#include "entry/linux/thread_life.h"
#include "leak/leak_check.h"
#include "stack/fake_stack.h"

__attribute__((constructor)) static void construct(void) {
  heap_library_ensure_started();
  intercept_resolve_all();
  ownership_start();
  leak_check_start(ownership_has_malloc);
  new_delete_start();
  compare_hooks_start();
  fork_start();
  fake_stack_start(thread_life_arrange_cleanup);
  if (options.detect_stack_use_after_return != 1)
    fake_stack_disable();
  thread_life_begin_main();
  /* The handler is installed even if another module's sigaction comes first. UBSan's runtime, which
   * libFuzzer brings, has one that passes each call on to this library's. */
  if (!ownership_was_loaded_late())
    signals_start();
  inspect_requests_start();
}
