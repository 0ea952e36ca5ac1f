/* entry/linux/intercept.h: the macros that replace a libc function and call the real one. Any
 * thread may use them, even before the library's constructor has run. */
#pragma once
#include "base/compiler.h"

struct real_function {
  void *address;
  const char *name;
};

/* Looks up the real function with dlsym, stores its address and returns it. */
KEEPS_REGISTERS void *intercept_resolve(struct real_function *real);
/* Looks up every real function. This is done at start-up, because dlsym is not safe in a signal
 * handler and would clear the program's dlerror. */
void intercept_resolve_all(void);

/* Begins the definition of an exported function. Its C name differs from its symbol, so that libc's
 * prototype, with its promises of non-null arguments, does not apply. */
#define DEFINE_EXPORT(result, name, parameters)                                                    \
  EXPORT result replacement_##name parameters __asm__(#name);                                      \
  result replacement_##name parameters

/* Does the same for a function of libc. A program that defines the function itself reaches this one
 * by the name that AddressSanitizer offers for that. */
#define REPLACE(result, name, parameters)                                                          \
  EXPORT result __interceptor_##name parameters __attribute__((alias(#name)));                     \
  DEFINE_EXPORT(result, name, parameters)

/* Lets this file use REAL(name). The record goes in a section that intercept_resolve_all walks. */
#define DECLARE_REAL(result, name, parameters)                                                     \
  typedef result type_of_##name parameters;                                                        \
  __attribute__((section("vptrsan_real"), used,                                                    \
                 retain)) static struct real_function real_##name = {NULL, #name}

/* The definition of `name` that the program would have called without this library. */
#define REAL(name)                                                                                 \
  ((type_of_##name *)(likely(real_##name.address) ? real_##name.address                            \
                                                  : intercept_resolve(&real_##name)))

/* Begins the definition of a function that also calls the real one. */
#define INTERCEPT(result, name, parameters)                                                        \
  DECLARE_REAL(result, name, parameters);                                                          \
  REPLACE(result, name, parameters)
