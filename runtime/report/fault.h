/* report/fault.h: the interface through which an error is reported. Any thread or signal handler
 * may call it.
 * The caller states only the facts, because it may have little stack left. The report is worded
 * under the report lock, on a stack of the runtime's own. */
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

/* An index or a string that has left its array. */
struct array_fault {
  const struct vptrsan_array_site *site;
  uintptr_t array;
  size_t size; /* The array's size in bytes. For a standard string, that of its characters. */
};

/* Two definitions that disagree. Either the two layouts or the two variables are set. */
struct conflict {
  const struct vptrsan_class *layouts[2];
  const char *function; /* The symbol of a function that takes the struct, if it is known. */
  struct conflict_variable {
    size_t size;
    const char *description; /* The first is null if an uninstrumented file defines that one. */
  } variables[2];
  const char *modules[2];
};

struct fault {
  /* For the use of an object, this is only what is wrong with the storage. The verdict decides the
   * kind that is reported. */
  enum kind kind;
  const char *asan_kind; /* AddressSanitizer's name for the error, if it has a finer one. */
  const char *sentence;  /* If this is null, the sentence is made from the other fields. */
  uintptr_t address;     /* The first bad byte. */
  uintptr_t access;      /* Where the access starts. */
  size_t size;           /* The size of the access, or 0 if there is none or it is unknown. */
  bool is_write;
  const char *function; /* The libc function that made the access. */
  struct place place;   /* The block or variable nearest to `address`, if there is one. */

  const struct frame_record *frame; /* The frame of the runtime's entry point. */
  uintptr_t interrupted_pc;         /* This field and the next are set for a signal. */
  int signal_number;
  bool is_call;  /* The signal came from a call or a jump to `address`. */
  bool is_fatal; /* There is no safe way to carry on. */

  const struct verdict *verdict;
  const struct vptrsan_site *site; /* Null if uninstrumented code used the object. */
  /* For the use of a member, this is set in place of `verdict` and `site`. */
  const struct member_verdict *member;
  const struct array_fault *array;
  const struct conflict *conflict;
};

/* Reports an error and ends the process. It returns only if the fault is suppressed, if its check
 * is off, or if halt_on_error=0 and the fault is not fatal. */
void report_fault(const struct fault *fault) CORE_API(report_fault);

/* A SIGSEGV handler calls this first. If the report code itself has faulted, it does not return. */
void report_check_for_own_fault(void) CORE_API(report_check_for_own_fault);

/* Runs `work` under the report lock, on the report stack. */
void report_exclusively(void (*work)(void *context), void *context) CORE_API(report_exclusively);
