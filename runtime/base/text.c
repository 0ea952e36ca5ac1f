/* base/text.c: formats into a fixed buffer. */
#include "base/text.h"

struct conversion {
  size_t width;
  bool is_left, is_zero_filled;
};

static void add_char(struct text *out, char c) {
  if (out->size + 1 < out->capacity) {
    out->data[out->size++] = c;
    out->data[out->size] = 0;
  }
}

void text_add_raw(struct text *out, struct slice bytes) {
  for (size_t i = 0; i < bytes.size; i++)
    add_char(out, bytes.data[i]);
}

static void add_field(struct text *out, struct slice field, struct conversion how) {
  for (size_t i = field.size; !how.is_left && i < how.width; i++)
    add_char(out, how.is_zero_filled ? '0' : ' ');
  for (size_t i = 0; i < field.size; i++) {
    const unsigned char c = (unsigned char)field.data[i];
    const bool is_c1 = c == 0xc2 && i + 1 < field.size && (field.data[i + 1] & 0xe0) == 0x80;
    add_char(out, (char)((c < ' ' && c != '\t') || c == 0x7f || is_c1 ? '?' : c));
    i += is_c1; /* In UTF-8, a C1 control character takes two bytes. */
  }
  for (size_t i = field.size; how.is_left && i < how.width; i++)
    add_char(out, ' ');
}

static void add_number(struct text *out, uint64_t magnitude, bool is_negative, unsigned base,
                       struct conversion how) {
  char digits[24];
  size_t start = sizeof digits;
  do
    digits[--start] = "0123456789abcdef"[magnitude % base];
  while (magnitude /= base);
  if (is_negative)
    digits[--start] = '-';
  add_field(out, (struct slice){digits + start, sizeof digits - start}, how);
}

void text_add_list(struct text *out, const char *format, va_list arguments) {
  for (const char *at = format; *at; at++) {
    const bool is_escape = *at == '%';
    at += is_escape;
    if (!is_escape || *at == '%') {
      add_char(out, *at);
      continue;
    }
    struct conversion how = {0, *at == '-', *at == '0'};
    at += how.is_left;
    if (*at == '*') {
      at++;
      how.width = (size_t)va_arg(arguments, int);
    }
    for (; *at >= '0' && *at <= '9'; at++)
      how.width = how.width * 10 + (size_t)(*at - '0');
    const bool is_long = *at == 'l' || *at == 'z';
    at += is_long;
    if (*at == '.') {
      const size_t size = (size_t)va_arg(arguments, int);
      add_field(out, (struct slice){va_arg(arguments, const char *), size}, how);
      at += 2;
    } else if (*at == 's') {
      add_field(out, slice_of(va_arg(arguments, const char *)), how);
    } else if (*at == 'c') {
      add_char(out, (char)va_arg(arguments, int));
    } else if (*at == 'd') {
      const int64_t n = is_long ? va_arg(arguments, long) : (long)va_arg(arguments, int);
      add_number(out, n < 0 ? -(uint64_t)n : (uint64_t)n, n < 0, 10, how);
    } else {
      const uint64_t n =
          is_long ? va_arg(arguments, uint64_t) : (uint64_t)va_arg(arguments, unsigned);
      add_number(out, n, false, *at == 'x' ? 16 : 10, how);
    }
  }
}

void text_add(struct text *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_add_list(out, format, arguments);
  va_end(arguments);
}

/* Returns the length of the UTF-8 sequence that starts with this non-ASCII byte, or 0 if it is
 * malformed. */
static size_t utf8_length(const unsigned char *bytes, size_t available) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  const size_t length = (size_t)__builtin_clz(~((unsigned)bytes[0] << 24));
  if (length < 2 || length > 4 || length > available)
    return 0;
  uint32_t code = bytes[0] & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80)
      return 0;
    code = code << 6 | (bytes[i] & 0x3f);
  }
  return code >= least[length] && code <= 0x10ffff && code - 0xd800 >= 0x800 ? length : 0;
}

void text_add_json(struct text *out, struct slice string) {
  add_char(out, '"');
  for (size_t i = 0; i < string.size; i++) {
    const unsigned char *at = (const unsigned char *)string.data + i;
    const size_t length = *at < 0x80 ? 1 : utf8_length(at, string.size - i);
    if (*at < ' ' || *at == 0x7f || length == 0) {
      text_add(out, "\\u%04x", length ? *at : 0xfffdU);
      continue;
    }
    if (*at == '"' || *at == '\\')
      add_char(out, '\\');
    text_add_raw(out, (struct slice){string.data + i, length});
    i += length - 1;
  }
  add_char(out, '"');
}
