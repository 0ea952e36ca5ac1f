/* report/fault.h: how entry points report. They state the bare facts, on whatever little stack they
 * have; the diagnosis is made under the report lock, on a stack of the runtime's own. */
#pragma once
#include "members/member_use.h"
#include "objects/classify.h"
#include "shadow/place.h"

enum kind {
#define KIND(constant, name, asan_name) KIND_##constant,
#include "report/kinds.def"
#undef KIND
  KIND_COUNT,
  KIND_NONE, /* The access is no error. */
  KIND_ANY,  /* A suppression matches every kind. */
};

struct fault {
  enum kind kind;       /* Not for an object, whose verdict decides. */
  const char *sentence; /* Without one, it is made from the rest. */
  uintptr_t address;    /* The first bad byte. */
  uintptr_t access;     /* Where the access starts. */
  size_t size;          /* Of the access; 0 if there is none, or it is unknown. */
  bool is_write;
  const char *function; /* The libc function that made the access. */
  struct place place;   /* The block or variable nearest to `address`, if there is one. */

  const struct frame_record *frame; /* The entry point's. */
  uintptr_t interrupted_pc;         /* For a signal. */
  int signal_number;
  bool is_fatal; /* There is no safe way to carry on. */

  const struct verdict *verdict;
  const struct vptrsan_site *site; /* Null if uninstrumented code used the object. */
  const struct member_verdict
      *member; /* It is set for the use of a member, in place of those two. */
};

/* Returns only if the fault is suppressed or its check is off, or if halt_on_error=0 and it is not
 * fatal. */
void report_fault(const struct fault *fault) CORE_API(report_fault);

/* For a handler of SIGSEGV: if the report path itself has faulted, this does not return. */
void report_check_for_own_fault(void) CORE_API(report_check_for_own_fault);

/* Runs `work` under the report lock, on the report stack. */
void report_exclusively(void (*work)(void *context), void *context) CORE_API(report_exclusively);
