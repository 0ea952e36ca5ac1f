/* shadow/instrumented.c: the list of the instrumented executable and libraries. */
#include "shadow/instrumented.h"
#include "base/bits.h"
#include "base/bytes.h"
#include "os/signals.h"
#include "shadow/range_table.h"

enum { ANSWER_BITS = 12, FLAG_BITS = 8 };

static struct lock lock;
static uint64_t blocked_before_lock; /* The holder's own mask of signals. */
static struct vptrsan_module *modules;
/* This is the cache of instrumented_function_flags. An entry holds a return address, and the answer
 * in the bits below it. Readers take no lock. */
static uintptr_t answers[1 << ANSWER_BITS];

const struct vptrsan_module *instrumented_lock(bool *is_outermost) {
  const uint64_t blocked = signals_block(~SIGNALS_OF_FAULTS);
  *is_outermost = lock_acquire(&lock);
  if (*is_outermost)
    blocked_before_lock = blocked;
  return modules;
}

void instrumented_unlock(bool is_outermost) {
  if (!is_outermost)
    return;
  const uint64_t blocked = blocked_before_lock;
  lock_release(&lock);
  signals_set_mask(blocked);
}

void instrumented_after_fork(void) { lock_release(&lock); }

void instrumented_add(struct vptrsan_module *module) {
  bool is_outermost;
  instrumented_lock(&is_outermost);
  module->next = modules;
  SIGNAL_FENCE();
  modules = module;
  instrumented_unlock(is_outermost);
}

void instrumented_remove(struct vptrsan_module *module) {
  bool is_outermost;
  instrumented_lock(&is_outermost);
  struct vptrsan_module **link = &modules;
  while (*link && *link != module)
    link = &(*link)->next;
  if (*link)
    *link = module->next;
  range_table_forget(&module->vtable_index);
  range_table_forget(&module->function_index);
  for (size_t i = 0; i < COUNT_OF(answers); i++)
    if (__atomic_load_n(&answers[i], __ATOMIC_RELAXED))
      __atomic_store_n(&answers[i], 0, __ATOMIC_RELAXED);
  instrumented_unlock(is_outermost);
}

static struct range_entry read_function(const void *entry) {
  const struct vptrsan_function *function = entry;
  return (struct range_entry){(uintptr_t)function + (uintptr_t)function->begin, function->size,
                              entry};
}

static unsigned flags_at(uintptr_t pc) {
  const struct vptrsan_function *function = NULL;
  for (struct vptrsan_module *module = modules; module && !function; module = module->next)
    function = range_table_find((struct range_table){module->functions, sizeof *function,
                                                     read_function, &module->function_index},
                                pc);
  return function ? function->flags : 0;
}

static struct range_entry read_vtable(const void *entry) {
  const struct vptrsan_vtable *vtable = entry;
  return (struct range_entry){(uintptr_t)vtable + (uintptr_t)vtable->begin, vtable->size, entry};
}

/* An address point is never the table's start, since the offsets and the type_info precede it. But
 * it may be the table's end. */
const struct vptrsan_vtable *instrumented_find_vtable(uintptr_t vptr) {
  const struct vptrsan_vtable *vtable = NULL;
  for (struct vptrsan_module *module = modules; module && !vtable; module = module->next)
    vtable = range_table_find(
        (struct range_table){module->vtables, sizeof *vtable, read_vtable, &module->vtable_index},
        vptr - 1);
  return vtable;
}

unsigned instrumented_function_flags(uintptr_t return_address) {
  return_address = cpu_code_address(return_address);
  uintptr_t *entry = &answers[return_address * HASH_MULTIPLIER >> (64 - ANSWER_BITS)];
  const uintptr_t known = __atomic_load_n(entry, __ATOMIC_RELAXED);
  if (known >> FLAG_BITS == return_address)
    return (uint8_t)known;
  bool is_outermost;
  instrumented_lock(&is_outermost);
  const unsigned flags = flags_at(return_address - 1);
  __atomic_store_n(entry, return_address << FLAG_BITS | flags, __ATOMIC_RELAXED);
  instrumented_unlock(is_outermost);
  return flags;
}
