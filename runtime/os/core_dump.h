/* os/core_dump.h: brings the pages of the heap and of the runtime's tables into a core file. Their
 * mappings span terabytes, so they are otherwise left out. A signal handler may call these. */
#pragma once
#include "base/compiler.h"

/* Returns whether a crash of this process would leave a core file. */
bool core_dump_is_enabled(void) CORE_API(core_dump_is_enabled);
/* Marks the reserved pages that hold data as part of a core file. The program may run on after it.
 */
void core_dump_include_used_pages(void);
/* Does the same before a signal ends the process, if core files are enabled. */
void core_dump_prepare(void) CORE_API(core_dump_prepare);
