/* wrapper/settings.h: the -fvptrsan flags. */
#pragma once
#include "common/list.h"
#include <stdbool.h>

enum settings_mode { SETTINGS_DEFAULT, SETTINGS_FULL, SETTINGS_OBJECTS };
enum settings_print { SETTINGS_NO_PRINT, SETTINGS_PRINT_COMPILE, SETTINGS_PRINT_LINK };

struct settings { /* All zeroes is a command line without any such flag. */
  enum settings_mode mode;
  enum settings_print print;
  bool check_members, check_casts, bypass_pools, asan_compat;
  const char *afl_folder;  /* Holds AFL++'s runtime; null without -fvptrsan-afl. */
  struct list ignorelists; /* The caller frees it. */
};

/* Whether `argument` is for the wrapper, valid or not, rather than for clang. */
bool settings_claims(const char *argument);

/* Returns null, or what is wrong with `flag`, which the caller frees. `flag` must outlive
 * `settings`. */
char *settings_apply(struct settings *settings, const char *flag);
