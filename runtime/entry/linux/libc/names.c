/* entry/linux/libc/names.c: range checks for the functions that look something up by its name. */
#include "entry/linux/libc/checked.h"
#include <glob.h>
#include <netdb.h>
#include <wordexp.h>

#define BY_NAME(function)                                                                          \
  CHECKED(void *, function, (const char *name), (name), READS_STRING(name), )

BY_NAME(getpwnam)
BY_NAME(getgrnam)
BY_NAME(gethostbyname)
BY_NAME(getnetbyname)
BY_NAME(getprotobyname)
BY_NAME(canonicalize_file_name)
BY_NAME(textdomain)
CHECKED(void *, gethostbyname2, (const char *name, int family), (name, family),
        READS_STRING(name), )
CHECKED(void *, gethostbyaddr, (const char *from, unsigned n, int family), (from, n, family),
        READS(from, n), )
CHECKED(char *, setlocale, (int category, const char *name), (category, name), READS_STRING(name), )
CHECKED(int, sem_unlink, (const char *name), (name), READS_STRING(name), )
CHECKED(int, initgroups, (const char *name, unsigned group), (name, group), READS_STRING(name), )
CHECKED(int, getifaddrs, (void **to), (to), WRITES(to, 1), )
CHECKED(char *, ctermid, (char *to), (to), , if (to) WRITES_STRING(to))
CHECKED(char *, tmpnam_r, (char *to), (to), , if (result) WRITES_STRING(to))

INTERCEPT(int, gethostbyname_r,
          (const char *name, struct hostent *to, char *room, size_t n, void **found, int *error)) {
  const struct caller caller = CALLER("gethostbyname_r");
  READS_STRING(name);
  WRITES(to, 1);
  WRITES(found, 1);
  WRITES(error, 1);
  return REAL(gethostbyname_r)(name, to, room, n, found, error);
}

#define GLOBBING(name)                                                                             \
  INTERCEPT(int, name, (const char *pattern, int flags, void *on_error, glob_t *to)) {             \
    const struct caller caller = CALLER(#name);                                                    \
    READS_STRING(pattern);                                                                         \
    WRITES(to, 1);                                                                                 \
    return REAL(name)(pattern, flags, on_error, to);                                               \
  }
GLOBBING(glob)
GLOBBING(glob64)

#define SCANNING_DIRECTORY(name)                                                                   \
  INTERCEPT(int, name, (const char *path, void **to, void *filter, void *compare)) {               \
    const struct caller caller = CALLER(#name);                                                    \
    READS_STRING(path);                                                                            \
    WRITES(to, 1);                                                                                 \
    return REAL(name)(path, to, filter, compare);                                                  \
  }
SCANNING_DIRECTORY(scandir)
SCANNING_DIRECTORY(scandir64)

INTERCEPT(int, wordexp, (const char *words, wordexp_t *to, int flags)) {
  const struct caller caller = CALLER("wordexp");
  READS_STRING(words);
  WRITES(to, 1);
  return REAL(wordexp)(words, to, flags);
}

static void check_strings(const char *const *list, struct caller caller) {
  for (; list && (READS(list, 1), *list); list++)
    READS_STRING(*list);
}

#define SPAWNING(name)                                                                             \
  INTERCEPT(int, name,                                                                             \
            (int *child, const char *path, void *actions, void *attributes,                        \
             const char *const *arguments, const char *const *environment)) {                      \
    const struct caller caller = CALLER(#name);                                                    \
    WRITES(child, child != NULL);                                                                  \
    READS_STRING(path);                                                                            \
    check_strings(arguments, caller);                                                              \
    check_strings(environment, caller);                                                            \
    return REAL(name)(child, path, actions, attributes, arguments, environment);                   \
  }
SPAWNING(posix_spawn)
SPAWNING(posix_spawnp)
