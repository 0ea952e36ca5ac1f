/* entry/linux/libc/formats.c: checks what a printf or scanf format does with its arguments. */
#include "entry/linux/libc/formats.h"
#include "entry/linux/libc/checked.h"
#include <limits.h>

/* A position in a narrow or a wide format. `unit` is the size of one character. */
struct cursor {
  const char *at;
  size_t unit;
};

static int peek(const struct cursor *c) { return c->unit == 1 ? *c->at : *(const wchar_t *)c->at; }

static bool take(struct cursor *c, int wanted) {
  if (peek(c) != wanted)
    return false;
  c->at += c->unit;
  return true;
}

/* When the loop is unrolled over a string literal, the compiler turns it into a test of one bit. */
ALWAYS_INLINE bool is_in_set(int character, const char *set, size_t size) {
  bool is_found = false;
#pragma clang loop unroll(full)
  for (size_t i = 0; i < size; i++)
    is_found = is_found || character == set[i];
  return is_found;
}
#define IS_ONE_OF(character, set) is_in_set(character, set, sizeof(set) - 1)

static size_t take_number(struct cursor *c) {
  size_t number = 0;
  for (; peek(c) >= '0' && peek(c) <= '9'; c->at += c->unit)
    number = number * 10 + (size_t)(peek(c) - '0');
  return number;
}

/* Moves the cursor past the next % that starts a conversion. Returns false if there is none. */
static bool find_conversion(struct cursor *c) {
  while (peek(c))
    if (!take(c, '%'))
      c->at += c->unit;
    else if (!take(c, '%'))
      return true;
  return false;
}

enum length {
  LENGTH_CHAR = 1,
  LENGTH_SHORT = 2,
  LENGTH_INT = 4,
  LENGTH_LONG = 8,
  LENGTH_LONGEST = 16
};

ALWAYS_INLINE enum length take_length(struct cursor *c) {
  if (take(c, 'h'))
    return take(c, 'h') ? LENGTH_CHAR : LENGTH_SHORT;
  if (take(c, 'l'))
    return take(c, 'l') ? LENGTH_LONGEST : LENGTH_LONG;
  if (take(c, 'L') || take(c, 'q'))
    return LENGTH_LONGEST;
  return take(c, 'j') || take(c, 'z') || take(c, 'Z') || take(c, 't') ? LENGTH_LONG : LENGTH_INT;
}

/* Checks the argument of %s. If its width differs from the format's, a precision counts converted
 * characters and does not say how many are read, so such a string is not checked. */
static void check_string(const void *string, bool is_wide, size_t unit, size_t precision,
                         struct caller caller) {
  if (!string || (precision != SIZE_MAX && is_wide != (unit > 1)))
    return;
  precision = min_size(precision, PTRDIFF_MAX / sizeof(wchar_t));
  if (is_wide)
    READS_STRING_UP_TO((const wchar_t *)string, precision);
  else
    READS_STRING_UP_TO((const char *)string, precision);
}

static bool is_custom[UCHAR_MAX + 1];

void formats_note_custom(int conversion) { is_custom[(unsigned char)conversion] = true; }

/* Checks one printf conversion and takes its arguments. Returns false if it is not understood. */
static bool check_printed(struct cursor *c, va_list arguments, struct caller caller) {
  while (IS_ONE_OF(peek(c), "-+ #0'I"))
    c->at += c->unit;
  if (take(c, '*'))
    (void)va_arg(arguments, int);
  else
    take_number(c);
  size_t precision = SIZE_MAX;
  if (take(c, '.')) {
    const long given = take(c, '*') ? va_arg(arguments, int) : (long)take_number(c);
    precision = given < 0 ? SIZE_MAX : (size_t)given;
  }
  const enum length length = take_length(c);
  const int conversion = peek(c);
  if (is_custom[(unsigned char)conversion])
    return false;
  if (conversion == 's' || conversion == 'S')
    check_string(va_arg(arguments, const void *), conversion == 'S' || length >= LENGTH_LONG,
                 c->unit, precision, caller);
  else if (conversion == 'n')
    access_write(va_arg(arguments, void *), min_size(length, sizeof(long)), NULL, caller);
  else if (IS_ONE_OF(conversion, "diouxXcCpbB"))
    (void)va_arg(arguments, long);
  else if (IS_ONE_OF(conversion, "eEfFgGaA"))
    /* NOLINTNEXTLINE(bugprone-branch-clone): the linter overlooks va_arg's type. */
    length == LENGTH_LONGEST ? (void)va_arg(arguments, long double)
                             : (void)va_arg(arguments, double);
  else
    return conversion == 'm';
  return true;
}

void formats_check_print(const void *format, size_t unit, va_list arguments, struct caller caller) {
  struct cursor c = {format, unit};
  va_list copy;
  va_copy(copy, arguments);
  while (format && find_conversion(&c) && check_printed(&c, copy, caller)) {
  }
  va_end(copy);
  if (format)
    access_read(format, (size_t)(c.at - (const char *)format) + unit, caller);
}

static void skip_set(struct cursor *c) {
  take(c, '^');
  take(c, ']');
  while (peek(c) && !take(c, ']'))
    c->at += c->unit;
}

/* Returns how many bytes a scanf conversion has stored at `to`, or 0 if that is not known. */
static size_t scanned_size(int conversion, enum length length, size_t width, const void *to) {
  const bool is_wide = length == LENGTH_LONG || conversion == 'S' || conversion == 'C';
  if (IS_ONE_OF(conversion, "diouxXn"))
    return min_size(length, sizeof(long));
  if (IS_ONE_OF(conversion, "eEfFgGaA"))
    return length == LENGTH_LONGEST ? 10 : length; /* A long double's padding is not written. */
  if (IS_ONE_OF(conversion, "sS["))
    return is_wide ? (LENGTH((const wchar_t *)to) + 1) * sizeof(wchar_t)
                   : LENGTH((const char *)to) + 1;
  if (IS_ONE_OF(conversion, "cC"))
    return max_size(width, 1) * (is_wide ? sizeof(wchar_t) : 1);
  return conversion == 'p' ? sizeof(void *) : 0;
}

void formats_check_scan(const void *format, size_t unit, int assigned, va_list arguments,
                        struct caller caller) {
  check_string(format, unit > 1, unit, SIZE_MAX, caller);
  va_list copy;
  va_copy(copy, arguments);
  for (struct cursor c = {format, unit}; assigned >= 0 && find_conversion(&c);) {
    const bool is_skipped = take(&c, '*');
    const size_t width = take_number(&c);
    const bool allocates = take(&c, 'm');
    const enum length length = take_length(&c);
    const int conversion = peek(&c);
    /* The old GNU conversion %as looks like the floating-point %a, so the check stops there too. */
    if (!IS_ONE_OF(conversion, "diouxXneEfFgGaAsS[cCp") ||
        (conversion == 'a' && IS_ONE_OF(c.at[unit], "sS[")))
      break;
    if (take(&c, '['))
      skip_set(&c);
    if (is_skipped)
      continue;
    assigned -= conversion != 'n';
    if (assigned < 0)
      break;
    void *to = va_arg(copy, void *);
    access_write(to, allocates ? sizeof to : scanned_size(conversion, length, width, to), NULL,
                 caller);
  }
  va_end(copy);
}
