/* check/arrays.h: reports an index or a string that has left an array of known size. Any thread may
 * call in. A function returns only if report_fault does. */
#pragma once
#include "base/compiler.h"
#include "vptrsan/abi.h"

/* Reports the use of an element outside the array. The access starts `offset` bytes from `array`.
 */
void arrays_report_index(uintptr_t array, const struct vptrsan_array_site *site, int64_t offset,
                         const struct frame_record *frame);
/* Reports that a string function's access of `size` bytes at `string` runs past the array. */
void arrays_report_string(uintptr_t array, const struct vptrsan_array_site *site, uintptr_t string,
                          size_t size, const struct frame_record *frame);
