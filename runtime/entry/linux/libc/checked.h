/* entry/linux/libc/checked.h: the language of the tables of libc functions.
 *
 *   CHECKED(result type, name, (parameters), (arguments), checks before the call, checks after it)
 *
 * The checks are statements, and those after the call can use `result`. A range is checked before
 * the call if its size is known by then. Otherwise the damage is done when it is reported, but the
 * allocator's metadata is out of its reach. FORTIFIED adds the _FORTIFY_SOURCE twin, for functions
 * whose twin takes the destination's size last. */
#pragma once
#include "check/access.h"
#include "entry/linux/intercept.h"
#include <wchar.h>

#define UNWRAP(...) __VA_ARGS__

#define CHECKED_AS(label, type, name, parameters, arguments, before, after)                        \
  INTERCEPT(type, name, parameters) {                                                              \
    const struct caller caller = {THIS_FRAME(), label};                                            \
    before;                                                                                        \
    type result = REAL(name) arguments;                                                            \
    after;                                                                                         \
    return result;                                                                                 \
  }

#define CHECKED(type, name, ...) CHECKED_AS(#name, type, name, __VA_ARGS__)

#define FORTIFIED(type, name, parameters, arguments, before, after)                                \
  CHECKED_AS(#name, type, name, parameters, arguments, before, after)                              \
  CHECKED_AS(#name, type, __##name##_chk, (UNWRAP parameters, size_t room),                        \
             (UNWRAP arguments, room), before, after)

/* For a function that fills up to `n` elements at `to`. Its twin aborts if that is more than the
 * room, so then the whole range is checked ahead. */
#define FILLING(type, name, parameters, arguments, before, after)                                  \
  CHECKED_AS(#name, type, name, parameters, arguments, before, after)                              \
  CHECKED_AS(#name, type, __##name##_chk, (UNWRAP parameters, size_t room),                        \
             (UNWRAP arguments, room), before;                                                     \
             CLAIMS(to, n), after)
#define CLAIMS(to, n) WRITES(to, (size_t)(n) > room ? (size_t)(n) : 0)

/* Sizes count elements of what the pointer points to. */
#define READS(pointer, count) access_read(pointer, (count) * sizeof *(pointer), caller)
#define WRITES(pointer, count)                                                                     \
  access_write((const void *)(pointer), (count) * sizeof *(pointer), NULL, caller)
#define COPIES(to, from, count) access_copy(to, from, (count) * sizeof *(to), caller)
#define MOVES(to, from, count) access_move(to, from, (count) * sizeof *(to), caller)

size_t checked_length(const char *string, size_t limit);
size_t checked_wide_length(const wchar_t *string, size_t limit);
#define LENGTH_UP_TO(string, limit)                                                                \
  _Generic(*(string), char: checked_length, wchar_t: checked_wide_length)(string, limit)
#define LENGTH(string) LENGTH_UP_TO(string, PTRDIFF_MAX / sizeof(wchar_t))

/* A null string is left for libc to refuse. */
#define READS_STRING(string) READS(string, (string) ? LENGTH(string) + 1 : 0)
#define READS_STRING_UP_TO(string, limit)                                                          \
  READS(string, min_size(LENGTH_UP_TO(string, limit) + 1, limit))
#define WRITES_STRING(string) WRITES(string, LENGTH(string) + 1)
/* For a result that is a count, or negative. */
#define WRITES_RESULT(pointer, limit)                                                              \
  WRITES(pointer, result > 0 ? min_size((size_t)result, limit) : 0)
/* For a result that is negative on failure. The pointer may be null. */
#define SETS(pointer) WRITES(pointer, result >= 0 && (pointer))
