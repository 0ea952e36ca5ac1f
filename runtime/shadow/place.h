/* shadow/place.h: describes what an address belongs to. The lower layers fill in the description,
 * and reports print it. */
#pragma once
#include "trace/depot.h"

enum place_kind {
  PLACE_UNKNOWN,
  PLACE_HEAP,
  PLACE_LOCAL,
  PLACE_GLOBAL,
  PLACE_POOL_SLOT,
  PLACE_POISONED
};

/* A place is the block or variable nearest to an address, which may lie before or after it. */
struct place {
  enum place_kind kind;
  uintptr_t begin;
  size_t size;
  bool has_ended; /* It was freed or released, or its function has returned. */
  /* An earlier block or variable had this address too, and a stale pointer may be meant for that
   * one. */
  bool was_reused;
  bool is_dynamic; /* It comes from alloca, or is an array of variable length. */
  trace_id began, ended;
  const char *name; /* The name of the variable or the pool. */
  const char *file;
  unsigned line;
  uintptr_t function; /* An address in the function that declares it. */
};
