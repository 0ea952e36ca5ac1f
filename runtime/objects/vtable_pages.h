/* objects/vtable_pages.h: groups the vtable records by the page of their vtable, so that loading or
 * unloading a library does not visit the records of all other modules. The caller holds the lock of
 * the instrumented modules. */
#pragma once
#include "base/compiler.h"

enum { VTABLE_PAGES_MAX_ID = UINT16_MAX };

typedef void vtable_pages_visitor(uint32_t id, const void *context);

/* Lists a record, unless it is listed already. `given` is another address that the record holds, or
 * 0. */
void vtable_pages_add(uint32_t id, uintptr_t vptr, uintptr_t given);
/* Visits every record that holds an address in the range, and perhaps others. */
void vtable_pages_visit(uintptr_t begin, size_t size, vtable_pages_visitor *visit,
                        const void *context);
/* Visits the records whose vtable is no longer in a module, and drops them from the list. */
void vtable_pages_sweep(vtable_pages_visitor *visit, const void *context);
