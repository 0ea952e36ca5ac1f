/* entry/abi/generations.c: what code that was built with -fvptrsan-check=recycled calls. */
#include "check/member_access.h"
#include "generations/pointers.h"
#include "generations/slots.h"

THREAD_LOCAL struct vptrsan_transfer __vptrsan_transfer;

/* These are declared in abi.h without their calling conventions. */
EXPORT KEEPS_ALL_REGISTERS vptrsan_generation
generations_load(uintptr_t location) __asm__("__vptrsan_load_generation");
EXPORT KEEPS_ALL_REGISTERS void
generations_store(uintptr_t location,
                  vptrsan_generation generation) __asm__("__vptrsan_store_generation");
EXPORT KEEPS_REGISTERS void generations_copy(uintptr_t to, uintptr_t from,
                                             size_t size) __asm__("__vptrsan_copy_generations");
EXPORT KEEPS_REGISTERS void generations_check(vptrsan_generation generation, uintptr_t address,
                                              const struct vptrsan_path *path,
                                              size_t size) __asm__("__vptrsan_check_generation");
EXPORT KEEPS_REGISTERS void generations_check_object(
    vptrsan_generation generation, uintptr_t object,
    const struct vptrsan_site *site) __asm__("__vptrsan_check_object_generation");
EXPORT KEEPS_REGISTERS void
generations_excuse(vptrsan_generation one,
                   vptrsan_generation other) __asm__("__vptrsan_excuse_generation");

vptrsan_generation __vptrsan_begin_generation(const void *object, const struct vptrsan_class *c) {
  return object ? slots_begin((uintptr_t)object, c, THIS_FRAME()) : 0;
}

void __vptrsan_end_generation(const void *object, const struct vptrsan_path *path,
                              vptrsan_generation generation) {
  if (slots_are_in_use && !slots_is_replaced(generation))
    slots_end((struct member_use){path, (uintptr_t)object, 0}, generation, THIS_FRAME());
}

KEEPS_ALL_REGISTERS vptrsan_generation generations_load(uintptr_t location) {
  return pointers_generation(location);
}

static KEEPS_ALL_REGISTERS void store_in_new_region(uintptr_t location,
                                                    vptrsan_generation generation) {
  pointers_set_generation(location, word_table_make(pointers_table, location), generation);
}

KEEPS_ALL_REGISTERS void generations_store(uintptr_t location, vptrsan_generation generation) {
  uint64_t *word = word_table_find(pointers_table, location);
  if (likely(word))
    pointers_set_generation(location, word, generation);
  else
    store_in_new_region(location, generation);
}

KEEPS_REGISTERS void generations_copy(uintptr_t to, uintptr_t from, size_t size) {
  if (from)
    pointers_copy_generations(to, from, size);
  else
    pointers_drop_generations(to, size);
}

KEEPS_REGISTERS void generations_check(vptrsan_generation generation, uintptr_t address,
                                       const struct vptrsan_path *path, size_t size) {
  member_access_check_generation((struct member_use){path, address, size}, generation,
                                 THIS_FRAME());
}

KEEPS_REGISTERS void generations_check_object(vptrsan_generation generation, uintptr_t object,
                                              const struct vptrsan_site *site) {
  struct {
    struct vptrsan_path path;
    char name[128];
  } call;
  call.path = (struct vptrsan_path){VPTRSAN_PATH_CALLS, 0};
  text_add(&(struct text){call.name, 0, sizeof call.name}, "%s", (const char *)(site + 1));
  member_access_check_generation((struct member_use){&call.path, object, 0}, generation,
                                 THIS_FRAME());
}

/* If both are out of date, the program has learnt nothing about the present object. */
KEEPS_REGISTERS void generations_excuse(vptrsan_generation one, vptrsan_generation other) {
  if (slots_is_replaced(one) != slots_is_replaced(other))
    slots_excuse(slots_is_replaced(one) ? one : other);
}
