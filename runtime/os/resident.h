/* os/resident.h: visits the pages of a range that hold data, without touching the other pages. All
 * other threads must be stopped. `visit` is given only ranges that it can read. */
#pragma once
#include "base/compiler.h"

typedef void range_visitor(uintptr_t begin, uintptr_t end);

/* Returns the bytes of this process that are in memory, or 0. Other threads may run meanwhile. */
size_t resident_bytes(void) CORE_API(resident_bytes);

/* Call the first of these before the other functions, and the second after them. */
void resident_start(void) CORE_API(resident_start);
void resident_finish(void) CORE_API(resident_finish);

/* Visits a range within one page. If the program has made it unreadable, it visits a copy. */
void resident_visit_page(uintptr_t begin, uintptr_t end, range_visitor *visit)
    CORE_API(resident_visit_page);
/* Visits the pages that this process has in memory or in swap. */
void resident_for_each(uintptr_t begin, uintptr_t end, range_visitor *visit)
    CORE_API(resident_for_each);
/* Visits the pages of a shared mapping that are in memory, whether or not this process has touched
 * them. A forked child starts with none of them in its page table. */
void resident_for_each_shared(uintptr_t begin, uintptr_t end, range_visitor *visit)
    CORE_API(resident_for_each_shared);
