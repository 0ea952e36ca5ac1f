/* entry/linux/libc/stream.c: range checks for the streams of <stdio.h>. */
#include "entry/linux/libc/checked.h"
#include <stdio.h>

_Noreturn void __chk_fail(void);

/* Defines fgets or a relative. Its `_chk` variant would abort on a long line before any report, so
 * that interceptor calls the plain function, checks, and then aborts as libc would have. */
#define LINE_FORMS(T, name)                                                                        \
  CHECKED(T *, name, (T * to, int n, FILE *file), (to, n, file), USES_HANDLE(file),                \
          if (result) WRITES_STRING(to))                                                           \
  REPLACE(T *, __##name##_chk, (T * to, size_t room, int n, FILE *file)) {                         \
    const struct caller caller = CALLER(#name);                                                    \
    USES_HANDLE(file);                                                                             \
    if (!REAL(name)(to, n, file))                                                                  \
      return NULL;                                                                                 \
    WRITES_STRING(to);                                                                             \
    if (LENGTH(to) >= room)                                                                        \
      __chk_fail();                                                                                \
    return to;                                                                                     \
  }

/* Defines the stream functions that libc also has in an `_unlocked` form. */
#define STREAM_FORMS(fread, fwrite, fgets, fputs, fgetws, fputws)                                  \
  INTERCEPT(size_t, fread, (char *to, size_t size, size_t n, FILE *file)) {                        \
    const struct caller caller = CALLER(#fread);                                                   \
    USES_HANDLE(file);                                                                             \
    size_t result = REAL(fread)(to, size, n, file);                                                \
    WRITES(to, (result * size));                                                                   \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(size_t, __##fread##_chk, (char *to, size_t room, size_t size, size_t n, FILE *file)) { \
    const struct caller caller = CALLER(#fread);                                                   \
    USES_HANDLE(file);                                                                             \
    CLAIMS(to, (size * n));                                                                        \
    size_t result = REAL(__##fread##_chk)(to, room, size, n, file);                                \
    WRITES(to, (result * size));                                                                   \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(size_t, fwrite, (const char *from, size_t size, size_t n, FILE *file)) {               \
    const struct caller caller = CALLER(#fwrite);                                                  \
    USES_HANDLE(file);                                                                             \
    READS(from, (size * n));                                                                       \
    return REAL(fwrite)(from, size, n, file);                                                      \
  }                                                                                                \
  LINE_FORMS(char, fgets)                                                                          \
  LINE_FORMS(wchar_t, fgetws)                                                                      \
  CHECKED(int, fputs, (const char *from, FILE *file), (from, file), USES_HANDLE(file);             \
          READS_STRING(from), )                                                                    \
  CHECKED(int, fputws, (const wchar_t *from, FILE *file), (from, file), USES_HANDLE(file);         \
          READS_STRING(from), )

#define OPENS                                                                                      \
  READS_STRING(path);                                                                              \
  READS_STRING(mode)

STREAM_FORMS(fread, fwrite, fgets, fputs, fgetws, fputws)
STREAM_FORMS(fread_unlocked, fwrite_unlocked, fgets_unlocked, fputs_unlocked, fgetws_unlocked,
             fputws_unlocked)
CHECKED(int, puts, (const char *from), (from), READS_STRING(from), )
CHECKED(char *, gets, (char *to), (to), , if (result) WRITES_STRING(to))

INTERCEPT(ssize_t, getline, (char **line, size_t *n, FILE *file)) {
  const struct caller caller = CALLER("getline");
  USES_HANDLE(file);
  WRITES(line, 1);
  WRITES(n, 1);
  ssize_t result = REAL(getline)(line, n, file);
  if (result >= 0)
    WRITES(*line, (size_t)result + 1);
  return result;
}

INTERCEPT(ssize_t, getdelim, (char **line, size_t *n, int end, FILE *file)) {
  const struct caller caller = CALLER("getdelim");
  USES_HANDLE(file);
  WRITES(line, 1);
  WRITES(n, 1);
  ssize_t result = REAL(getdelim)(line, n, end, file);
  if (result >= 0)
    WRITES(*line, (size_t)result + 1);
  return result;
}

/* In optimised code, libc's header turns getline into this call. */
INTERCEPT(ssize_t, __getdelim, (char **line, size_t *n, int end, FILE *file)) {
  const struct caller caller = CALLER("getline");
  USES_HANDLE(file);
  WRITES(line, 1);
  WRITES(n, 1);
  ssize_t result = REAL(__getdelim)(line, n, end, file);
  if (result >= 0)
    WRITES(*line, (size_t)result + 1);
  return result;
}

CHECKED(FILE *, fopen, (const char *path, const char *mode), (path, mode), OPENS, )
CHECKED(FILE *, fopen64, (const char *path, const char *mode), (path, mode), OPENS, )

INTERCEPT(FILE *, freopen, (const char *path, const char *mode, FILE *file)) {
  const struct caller caller = CALLER("freopen");
  USES_HANDLE(file);
  OPENS;
  return REAL(freopen)(path, mode, file);
}

INTERCEPT(FILE *, freopen64, (const char *path, const char *mode, FILE *file)) {
  const struct caller caller = CALLER("freopen64");
  USES_HANDLE(file);
  OPENS;
  return REAL(freopen64)(path, mode, file);
}

CHECKED(FILE *, popen, (const char *path, const char *mode), (path, mode), OPENS, )
CHECKED(FILE *, fdopen, (int fd, const char *mode), (fd, mode), READS_STRING(mode), )

INTERCEPT(FILE *, open_memstream, (char **text, size_t *size)) {
  const struct caller caller = CALLER("open_memstream");
  WRITES(text, 1);
  WRITES(size, 1);
  return REAL(open_memstream)(text, size);
}

INTERCEPT(FILE *, open_wmemstream, (wchar_t * *text, size_t *size)) {
  const struct caller caller = CALLER("open_wmemstream");
  WRITES(text, 1);
  WRITES(size, 1);
  return REAL(open_wmemstream)(text, size);
}

INTERCEPT(int, setvbuf, (FILE * file, char *to, int mode, size_t n)) {
  const struct caller caller = CALLER("setvbuf");
  USES_HANDLE(file);
  WRITES(to, to && mode != _IONBF ? n : 0);
  return REAL(setvbuf)(file, to, mode, n);
}

/* These two return nothing. */
CHECKED(long, setbuffer, (FILE * file, char *to, size_t n), (file, to, n), USES_HANDLE(file);
        WRITES(to, to ? n : 0), )
CHECKED(long, setbuf, (FILE * file, char *to), (file, to), USES_HANDLE(file);
        WRITES(to, to ? BUFSIZ : 0), )
