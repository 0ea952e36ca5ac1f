/* cmocka, with the headers that it needs before it, and an assertion on slices. */
#pragma once
#include "base/bytes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_slice(actual, expected)                      \
  do {                                                      \
    const struct slice slice = (actual);                    \
    char copy[256];                                         \
    snprintf(copy, sizeof copy, "%.*s", SLICE_ARGS(slice)); \
    assert_string_equal(copy, expected);                    \
  } while (0)
