/* shadow/place.h: what an address belongs to. Lower layers fill one in, and reports print it. */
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

/* The nearest block or variable: the address may lie before or after it. */
struct place {
  enum place_kind kind;
  uintptr_t begin;
  size_t size;
  bool has_ended;  /* It was freed or released, or its function has returned. */
  bool was_reused; /* An earlier one had the address too, and a stale pointer may mean that. */
  trace_id began, ended;
  const char *name; /* Of the variable or the pool. */
  const char *file;
  unsigned line;
  uintptr_t function; /* An address in the function that declares it. */
};
