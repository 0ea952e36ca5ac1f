/* trace/symbolize.h: turns addresses into functions and lines, by asking an llvm-symbolizer child
 * process. The caller holds the report lock. If the child fails, a notice is printed once, and only
 * modules and offsets are known from then on. */
#pragma once
#include "base/bytes.h"

/* A place in the program. A field that is unknown is empty or 0. */
struct location {
  uintptr_t pc;
  struct slice function, file, module;
  uint64_t line, column;
  uintptr_t module_offset;
};

/* An iterator over the locations at one address: first the inlined functions, and last the function
 * that holds them. */
struct symbols {
  struct location location;
  struct slice rest;
};

/* Looks up an address. The results stay valid until symbolize_begin. Loop over them with `for
 * (struct symbols s = symbolize(pc); symbolize_next(&s);)`, reading `s.location`. */
struct symbols symbolize(uintptr_t pc);
/* Works like symbolize, but ignores the symbolize option. Without `wants_names`, only the module is
 * found. */
struct symbols symbolize_if(bool wants_names, uintptr_t pc);
bool symbolize_next(struct symbols *symbols);
/* Returns the name of the function that holds `pc`, ignoring whatever was inlined there. */
struct slice symbolize_function(uintptr_t pc);
/* Returns whether `pc` is in code, or was until its library was unloaded. */
bool symbolize_is_code(uintptr_t pc);

/* Call these around the work of one report. The child and its answers last from one to the next,
 * unless a library has been unloaded, or the program's own calls of wait would see the child. */
void symbolize_begin(void);
void symbolize_finish(void);
/* Call this in a forked child. It leaves the symbolizer to the parent, where another thread may be
 * using it. */
void symbolize_after_fork(void);
