/* check/variables.c: guards global and thread-local variables, and reports those that two modules
 * define. */
#include "check/variables.h"
#include "base/options.h"
#include "check/initializers.h"
#include "os/modules.h"
#include "os/pages.h"
#include "os/symbols.h"
#include "report/fault.h"
#include "shadow/globals.h"
#include "shadow/instrumented.h"
#include "shadow/shadow.h"

/* Only the executable has thread-local variables with redzones, so this list never shrinks. */
static const struct vptrsan_global **thread_locals;
static size_t thread_local_count;

static uintptr_t address_in_use(const struct vptrsan_global *global) {
  return global->binding ? word_at((uintptr_t)offset_target(&global->binding))
                         : globals_address(global);
}

/* The shadow shows most harmless duplicates at once, which saves the search for the other one. */
static bool is_harmless_at(const struct vptrsan_global *global, uintptr_t address) {
  return !(global->flags & VPTRSAN_GLOBAL_IS_BUILT_ONCE) &&
         !shadow_first_bad(address, global->size) && shadow_first_bad(address + global->size, 1);
}

static struct conflict_variable definition_of(const struct vptrsan_global *global) {
  return (struct conflict_variable){global->size, offset_target(&global->description)};
}

/* Returns the variable at `address` if it conflicts with `global`, and otherwise one of size 0. */
static struct conflict_variable rival_of(const struct vptrsan_global *global, uintptr_t address,
                                         const struct vptrsan_module *module) {
  FOR_EACH_GLOBAL(rival, module) {
    if (rival->size && globals_address(rival) == address)
      return rival->size != global->size ||
                     rival->flags & global->flags & VPTRSAN_GLOBAL_IS_BUILT_ONCE
                 ? definition_of(rival)
                 : (struct conflict_variable){0};
  }
  /* The copy that an executable makes of a library's variable includes the redzone. */
  symbols_module file;
  const size_t size =
      symbols_find_module(address, &file) ? symbols_size_of_variable(&file, address) : 0;
  const bool is_same = size == global->size || size == global->size + global->redzone;
  return (struct conflict_variable){is_same ? 0 : size, NULL};
}

/* Reports the variables of `loser` that the loader has bound to harmful ones of `winner`. */
static void check_preempted(const struct vptrsan_module *loser, const struct vptrsan_module *winner,
                            const struct frame_record *frame) {
  struct module own, other;
  if (!modules_find((uintptr_t)loser, &own) || !own.path[0] ||
      !modules_find((uintptr_t)winner, &other))
    return;
  FOR_EACH_GLOBAL(global, loser) {
    const uintptr_t address = global->binding ? address_in_use(global) : 0;
    if (!is_within(address, other.begin, other.end - other.begin) ||
        is_harmless_at(global, address))
      continue;
    const struct conflict conflict = {
        .variables = {rival_of(global, address, winner), definition_of(global)},
        .modules = {other.path, own.path}};
    if (conflict.variables[0].size)
      report_fault(&(struct fault){
          .kind = KIND_ODR_VIOLATION, .address = address, .frame = frame, .conflict = &conflict});
  }
}

static void list_thread_local(const struct vptrsan_global *global,
                              const struct vptrsan_module *module) {
  const size_t most = (size_t)((const struct vptrsan_global *)module->globals.end - global);
  pages_reserve_once((void **)&thread_locals, most * sizeof(void *), "thread-local variables");
  thread_locals[thread_local_count] = global;
  __atomic_store_n(&thread_local_count, thread_local_count + 1, __ATOMIC_RELEASE);
}

void variables_add_module(const struct vptrsan_module *module, const struct frame_record *frame) {
  FOR_EACH_GLOBAL(global, module) {
    globals_poison(global);
    if (global->flags & VPTRSAN_GLOBAL_IS_THREAD_LOCAL)
      list_thread_local(global, module);
    else if (address_in_use(global) == globals_address(global))
      initializers_await(global);
  }
  /* The loader runs one module's constructors at a time, so the list stays as it is. The lock could
   * not be held during a report. */
  bool is_outermost;
  const struct vptrsan_module *first = instrumented_lock(&is_outermost);
  instrumented_unlock(is_outermost);
  for (const struct vptrsan_module *other = first; other; other = other->next)
    if (other != module) {
      check_preempted(module, other, frame);
      check_preempted(other, module, frame);
    }
}

void variables_remove_module(const struct vptrsan_module *module) {
  FOR_EACH_GLOBAL(global, module) { globals_unpoison(global); }
}

static size_t count_thread_locals(void) {
  return __atomic_load_n(&thread_local_count, __ATOMIC_ACQUIRE);
}

void variables_begin_thread(void) {
  for (size_t i = 0; i < count_thread_locals(); i++)
    globals_poison(thread_locals[i]);
}

void variables_end_thread(void) {
  for (size_t i = 0; i < count_thread_locals(); i++)
    globals_unpoison(thread_locals[i]);
}

bool variables_thread_has_redzone(uintptr_t address) {
  for (size_t i = 0; i < count_thread_locals(); i++)
    if (is_within(address, globals_address(thread_locals[i]) + thread_locals[i]->size,
                  thread_locals[i]->redzone))
      return true;
  return false;
}
