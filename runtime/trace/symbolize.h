/* trace/symbolize.h: turns addresses into functions and lines, through an llvm-symbolizer child.
 * The caller holds the report lock. */
#pragma once
#include "base/bytes.h"

/* Whatever is unknown is empty or 0. */
struct location {
  uintptr_t pc;
  struct slice function, file, module;
  uint64_t line, column;
  uintptr_t module_offset;
};

/* The locations at one address: what was inlined there, and then the function itself. */
struct symbols {
  struct location location;
  struct slice rest;
};

/* Each result stays valid until symbolize_finish. Use as:
 *   for (struct symbols s = symbolize(pc); symbolize_next(&s);) ... s.location ... */
struct symbols symbolize(uintptr_t pc);
/* The same, whatever the symbolize option says. Without names, only the module is known. */
struct symbols symbolize_if(bool wants_names, uintptr_t pc);
bool symbolize_next(struct symbols *symbols);
/* The function that holds `pc`, whatever was inlined there. */
struct slice symbolize_function(uintptr_t pc);
/* Stops the child, and forgets its answers, since libraries come and go. */
void symbolize_finish(void);
/* In a forked child: leaves the symbolizer to the parent, where another thread may be using it. */
void symbolize_after_fork(void);
