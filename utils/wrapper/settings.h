/* wrapper/settings.h: the -fvptrsan flags. */
#pragma once
#include "common/list.h"
#include <stdbool.h>

enum settings_mode { SETTINGS_DEFAULT, SETTINGS_FULL, SETTINGS_OBJECTS };

struct settings { /* All zeroes is a command line without any such flag. */
  enum settings_mode mode;
  bool check_members, check_casts, bypass_pools, asan_compat;
  struct list ignorelists; /* The caller frees it. */
};

/* Whether `argument` is for the wrapper, valid or not, rather than for clang. */
bool settings_claims(const char *argument);

/* Returns null, or what is wrong with `flag`, which the caller frees. */
char *settings_apply(struct settings *settings, const char *flag);
