/* base/text.h: formats text into a fixed buffer, without malloc or stdio, so a signal handler may
 * use it. Text that does not fit is dropped silently. */
#pragma once
#include "base/bytes.h"
#include <stdarg.h>

struct text {
  char *data; /* It ends in a zero byte once anything has been added. */
  size_t size, capacity;
};
#define TEXT_ON_STACK(name, bytes)                                                                 \
  char name##_buffer[bytes];                                                                       \
  name##_buffer[0] = 0;                                                                            \
  struct text name = {name##_buffer, 0, bytes}

/* Appends formatted text. It supports %c, %s, %d, %u and %x, with the flags - and 0, a width, .*
 * for strings, and l or z. Control characters in a %s argument become '?', so that the program's
 * text cannot send commands to a terminal. */
PRINTF_LIKE(2) void text_add(struct text *out, const char *format, ...);
void text_add_list(struct text *out, const char *format, va_list arguments);
/* Appends bytes unchanged, including any control characters. */
void text_add_raw(struct text *out, struct slice bytes);
/* Appends a quoted JSON string. Bytes that are not valid UTF-8 become U+FFFD. */
void text_add_json(struct text *out, struct slice string);

static inline struct slice text_slice(const struct text *t) {
  return (struct slice){t->data, t->size};
}
