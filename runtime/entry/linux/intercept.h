/* entry/linux/intercept.h: stands in for a libc function, and finds the real one. */
#pragma once
#include "base/compiler.h"

struct real_function {
  void *address;
  const char *name;
};

KEEPS_REGISTERS void *intercept_resolve(struct real_function *real);
/* At start-up, since dlsym is no call for a signal handler, and clears dlerror. */
void intercept_resolve_all(void);

/* Begins a definition. Its C name differs from its symbol, so that libc's prototype, with its
 * promises of non-null arguments, does not apply. */
#define REPLACE(result, name, parameters)                                                          \
  EXPORT result replacement_##name parameters __asm__(#name);                                      \
  result replacement_##name parameters

#define DECLARE_REAL(result, name, parameters)                                                     \
  typedef result type_of_##name parameters;                                                        \
  __attribute__((section("vptrsan_real"), used,                                                    \
                 retain)) static struct real_function real_##name = {NULL, #name}

#define REAL(name)                                                                                 \
  ((type_of_##name *)(likely(real_##name.address) ? real_##name.address                            \
                                                  : intercept_resolve(&real_##name)))

#define INTERCEPT(result, name, parameters)                                                        \
  DECLARE_REAL(result, name, parameters);                                                          \
  REPLACE(result, name, parameters)
