/* check/pairing.c: decides whose calls of malloc and free can be part of a mismatch. */
#include "check/pairing.h"
#include "arch/instructions.h"
#include "os/c_library.h"
#include "os/modules.h"
#include "os/pages.h"
#include "os/symbols.h"
#include "shadow/instrumented.h"

static const char *const *operator_prefixes;

void pairing_start(const char *const *prefixes) { operator_prefixes = prefixes; }

static bool is_instrumented(const symbols_module *module) {
  bool is_outermost;
  const struct vptrsan_module *at = instrumented_lock(&is_outermost);
  while (at && !symbols_module_holds(module, (uintptr_t)at))
    at = at->next;
  instrumented_unlock(is_outermost);
  return at;
}

/* Returns whether a module is known to use the process's operators: it imports one, it is
 * instrumented, or it is libc. */
static bool has_no_private_operators(const symbols_module *module) {
  ASSERT(operator_prefixes);
  for (const char *const *prefix = operator_prefixes; *prefix; prefix++)
    if (symbols_imports(module, *prefix))
      return true;
  return is_instrumented(module) || symbols_module_holds(module, c_library_address());
}

bool pairing_is_plain_malloc(uintptr_t return_address) {
  symbols_module caller;
  return symbols_find_module(return_address, &caller) && has_no_private_operators(&caller);
}

static bool may_have_private_operators(uintptr_t address) {
  symbols_module module;
  return symbols_find_module(address, &module) && !has_no_private_operators(&module);
}

/* Returns whether the block holds an object whose deleting destructor may be in a module with
 * private operators. A non-PIE executable has its own copy of the vtable, so the module of the
 * first virtual function is tested too. */
static bool may_have_deleted_itself(const struct block *block) {
  const uintptr_t vptr =
      block->size >= sizeof vptr && pages_are_readable(block->begin) ? word_at(block->begin) : 0;
  return vptr && vptr % sizeof vptr == 0 && modules_segment_flags(vptr) & SEGMENT_READABLE &&
         (may_have_private_operators(vptr) || may_have_private_operators(word_at(vptr)));
}

/* An operator delete ends in a tail call to free, and the function that uses it may end in a tail
 * call too. The return address is then in that function's caller. So the call instruction there is
 * decoded, and must lead to this library or to a module without private operators. */
bool pairing_is_plain_free(uintptr_t return_address, const struct block *block) {
  symbols_module caller, callee;
  if (!symbols_find_module(return_address, &caller) || !has_no_private_operators(&caller))
    return false;
  const uintptr_t target = instructions_callee(return_address, pages_are_readable, modules_hold);
  if (!target)
    return symbols_takes_address(&caller, "free") && !may_have_deleted_itself(block);
  return symbols_find_module(target, &callee) &&
         (symbols_module_holds(&callee, (uintptr_t)pairing_is_plain_free) ||
          has_no_private_operators(&callee));
}
