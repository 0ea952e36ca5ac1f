/* report/suppressions.h: the process's suppressions, which name the reports to leave out. They are
 * loaded at start-up, and after that only the holder of the report lock changes them. */
#pragma once
#include "report/finding.h"

enum { SUPPRESSIONS_MAX_BYTES = 1 << 20, SUPPRESSIONS_MAX_RULES = 16384 };

/* These two load rules from a file and from __lsan_default_suppressions. They end the process on an
 * error. An empty path names no file. */
void suppressions_load(const char *path);
void suppressions_load_programs_own(void);
/* The first returns whether any leak rule looks at stacks. The second returns whether one matches
 * an allocation function, such as malloc or operator new. */
bool suppressions_have_leak_rule(void);
bool suppressions_name_an_allocator(void);
/* Returns whether any rule looks at the stacks of an object's construction and destruction. */
bool suppressions_have_history_rule(void);
/* Returns whether any rule suppresses the finding. The caller holds the report lock. */
bool suppressions_match(const struct finding *f);
void suppressions_print_unused(void);
