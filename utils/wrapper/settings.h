/* wrapper/settings.h: parses the wrapper's own flags, which start with -fvptrsan. It opens no file,
 * and returns errors rather than printing them. */
#pragma once
#include "common/list.h"
#include <stdbool.h>

enum settings_mode { SETTINGS_DEFAULT, SETTINGS_FULL, SETTINGS_OBJECTS };
enum settings_print { SETTINGS_NO_PRINT, SETTINGS_PRINT_COMPILE, SETTINGS_PRINT_LINK };

struct settings { /* All zeroes stands for a command without -fvptrsan flags. */
  enum settings_mode mode;
  enum settings_print print;
  bool check_members, check_casts, check_recycled, check_pointer_pairs, bypass_pools, asan_compat;
  bool replaces_asan;
  const char *afl_folder;  /* The folder of AFL++'s runtime; null without -fvptrsan-afl. */
  struct list ignorelists; /* The paths of the ignore lists. The caller frees this list. */
};

/* Returns whether `argument` is meant for the wrapper rather than for clang, even if it is
 * invalid. */
bool settings_claims(const char *argument);

/* Records `flag` in `settings`. Returns null, or an error message that the caller frees. `flag`
 * must outlive `settings`, which may point into it. */
char *settings_apply(struct settings *settings, const char *flag);
