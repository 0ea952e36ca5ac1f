/* entry/linux/heap_library.c: starts the heap, and connects it to the core library. */
#include "entry/linux/heap_library.h"
#include "check/access.h"
#include "check/pairing.h"
#include "entry/abi/faults.h"
#include "entry/linux/core_library.h"
#include "entry/linux/ownership.h"
#include "entry/linux/precedence.h"
#include "entry/linux/thread_life.h"
#include "heap/heap.h"
#include "leak/leak_check.h"
#include "stack/fake_stack.h"
#include "stats/hooks.h"
#include "stats/statistics.h"
#include <stdlib.h>

bool heap_library_has_started;

/* The program's instrumented ifunc resolvers run before every constructor, and need the shadow. The
 * loader relocates a library before its users, so the runtime maps it from a resolver of its own,
 * which runs earlier still. */
static void already_mapped(void) {}
__attribute__((used)) static void (*map_addresses(void))(void) {
  if (shadow_is_mapped) /* Some linkers make the loader call a resolver twice. */
    return already_mapped;
  shadow_map();
  heap_reserve();
  fake_stack_reserve();
  return already_mapped;
}
/* This function is hidden instead of static, because Clang 19 would export a static ifunc. */
void mapped_by_resolver(void) __attribute__((ifunc("map_addresses"), visibility("hidden")));
__attribute__((used)) static void (*const force_resolver)(void) = mapped_by_resolver;

static void on_tuning(size_t quarantine_bytes, bool is_objects_mode) {
  heap_set_quarantine(quarantine_bytes);
  access_skips_reads = is_objects_mode;
}

static bool at_exit(void) {
  statistics_finish();
  return leak_check_run((uintptr_t)exit, true);
}

void heap_library_start(void) {
  static const char *const operator_prefixes[] = {"_Znw", "_Zna", "_Zdl", "_Zda", NULL};
  heap_library_has_started = true;
  pairing_start(operator_prefixes);
  cache_start(thread_life_arrange_cleanup);
  faults_set_queries((struct memory_queries){access_classify, access_locate});
  core_start();
  heap_start();
  core_set_hooks((struct core_hooks){on_tuning, at_exit});
  statistics_start();
  hooks_start();
  if (!ownership_was_loaded_late())
    precedence_take();
}
