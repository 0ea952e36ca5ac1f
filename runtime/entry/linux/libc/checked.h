/* entry/linux/libc/checked.h: the macros that define a range check for a libc function.
 *
 * libc is not instrumented, so the runtime intercepts its functions and checks the memory that
 * each call reads and writes. To add a check, put it in this folder's file for its family. The
 * definition exports the name and finds the real function, so there is no list to update.
 *
 * If the check fits on one line of 100 columns, write it as a row:
 *
 *   CHECKED(result type, name, (parameters), (arguments), checks before the call, checks after it)
 *   CHECKED(size_t, strlen, (const char *s), (s), , READS(s, result + 1))
 *
 * Otherwise write the function that the row would stand for:
 *
 *   INTERCEPT(size_t, strxfrm, (char *to, const char *from, size_t n)) {
 *     const struct caller caller = CALLER("strxfrm");
 *     READS_STRING(from);
 *     size_t result = REAL(strxfrm)(to, from, n);
 *     WRITES(to, min_size(result + 1, n));
 *     return result;
 *   }
 *
 * The checks are the macros in the second half of this file. They use the variables `caller` and
 * `result` by name. Check a range before the call if its size is known by then. A later check finds
 * the damage already done, but the allocator keeps its metadata out of the reach of an overflow.
 *
 * libc's prototype does not apply to the definition, so declare a `void *` buffer as `char *` to
 * count in bytes. Then add a line for the function to its family's test in test/libc. */
#pragma once
#include "base/options.h"
#include "check/access.h"
#include "entry/linux/intercept.h"
#include <wchar.h>

/* Identifies the intercepted call. A report names the function by `label`, and its stack starts at
 * the function's caller. Use it in the interceptor itself, and pass the value to any helper. */
#define CALLER(label) ((struct caller){THIS_FRAME(), label})

/* Removes the parentheses from a list: `UNWRAP (a, b)` is `a, b`. */
#define UNWRAP(...) __VA_ARGS__

/* Defines a check whose reports give `label` instead of the function's own name. */
#define CHECKED_AS(label, type, name, parameters, arguments, before, after)                        \
  INTERCEPT(type, name, parameters) {                                                              \
    const struct caller caller = CALLER(label);                                                    \
    before;                                                                                        \
    type result = REAL(name) arguments;                                                            \
    after;                                                                                         \
    return result;                                                                                 \
  }

/* Defines a check. For a function that returns nothing, give `long` as the result type: the row
 * then passes on whatever the result register holds, which the caller ignores. */
#define CHECKED(type, name, ...) CHECKED_AS(#name, type, name, __VA_ARGS__)

/* Defines the same check for a function and for its `_chk` variant, which _FORTIFY_SOURCE calls.
 * The variant must take one more argument at the end: `room`, the size of the destination. */
#define FORTIFIED(type, name, parameters, arguments, before, after)                                \
  CHECKED_AS(#name, type, name, parameters, arguments, before, after)                              \
  CHECKED_AS(#name, type, __##name##_chk, (UNWRAP parameters, size_t room),                        \
             (UNWRAP arguments, room), before, after)

/* A `_chk` variant aborts if it is allowed to fill more than `room` elements, so a check after the
 * call would never run. In that case, this macro checks all `n` elements before the call. */
#define CLAIMS(to, n) WRITES(to, (size_t)(n) > room ? (size_t)(n) : 0)

/* The call reads or writes `count` elements of the type that the pointer points to. A count of 0
 * checks nothing, so a condition can serve as the count of an optional argument. */
#define READS(pointer, count) access_read(pointer, (count) * sizeof *(pointer), caller)
#define WRITES(pointer, count)                                                                     \
  access_write((const void *)(pointer), (count) * sizeof *(pointer), NULL, caller)
/* The call copies `count` elements. COPIES reports ranges that overlap, and MOVES allows them. */
#define COPIES(to, from, count) access_copy(to, from, (count) * sizeof *(to), caller)
#define MOVES(to, from, count) access_move(to, from, (count) * sizeof *(to), caller)

/* The LENGTH macros measure a narrow or a wide string, and check nothing. */
size_t checked_length(const char *string, size_t limit);
size_t checked_wide_length(const wchar_t *string, size_t limit);
#define LENGTH_UP_TO(string, limit)                                                                \
  _Generic(*(string), char: checked_length, wchar_t: checked_wide_length)(string, limit)
#define NO_LIMIT (PTRDIFF_MAX / sizeof(wchar_t))
#define LENGTH(string) LENGTH_UP_TO(string, NO_LIMIT)

/* The call reads a string with its terminator. A null pointer is left for libc to handle. */
#define READS_STRING(string) READS(string, (string) ? LENGTH(string) + 1 : 0)
/* The call reads a string, but no more than `limit` elements of it. */
#define READS_STRING_UP_TO(string, limit)                                                          \
  READS(string, min_size(LENGTH_UP_TO(string, limit) + 1, limit))

/* The call may stop before the string's terminator, which only strict_string_checks asks for. */
#define READS_STRING_IF_STRICT(string, limit)                                                      \
  READS(string, unlikely(options.strict_string_checks)                                             \
                    ? min_size(LENGTH_UP_TO(string, limit) + 1, limit)                             \
                    : 0)
/* The call works on an object that libc has allocated, such as a FILE. Its size is private, but its
 * first byte shows whether it has been freed. */
#define USES_HANDLE(handle) READS((const char *)(handle), 1)

/* The remaining checks belong after the call. */

/* The call has stored a string with its terminator. */
#define WRITES_STRING(string) WRITES(string, LENGTH(string) + 1)
/* The call has stored `result` elements, up to `limit`. A negative result means that it failed. */
#define WRITES_RESULT(pointer, limit)                                                              \
  WRITES(pointer, result > 0 ? min_size((size_t)result, limit) : 0)
/* The call has stored one element, unless the pointer is null or the result is negative. */
#define SETS(pointer) WRITES(pointer, result >= 0 && (pointer))
