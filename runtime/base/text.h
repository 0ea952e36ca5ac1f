/* base/text.h: formats into a fixed buffer, without malloc or stdio. What does not fit is lost. */
#pragma once
#include "base/bytes.h"
#include <stdarg.h>

struct text {
  char *data; /* Ends in a zero once anything is added. */
  size_t size, capacity;
};
#define TEXT_ON_STACK(name, bytes)                                                                 \
  char name##_buffer[bytes];                                                                       \
  name##_buffer[0] = 0;                                                                            \
  struct text name = {name##_buffer, 0, bytes}

/* Knows %c, %s, %d, %u and %x, with the flags - and 0, a width, .* for strings, and l or z.
 * Control characters in a %s argument become '?', so users' text cannot drive a terminal. */
PRINTF_LIKE(2) void text_add(struct text *out, const char *format, ...);
void text_add_list(struct text *out, const char *format, va_list arguments);
void text_add_raw(struct text *out, struct slice bytes);
/* As a quoted JSON string. Bytes that are not UTF-8 become U+FFFD. */
void text_add_json(struct text *out, struct slice string);

static inline struct slice text_slice(const struct text *t) {
  return (struct slice){t->data, t->size};
}
