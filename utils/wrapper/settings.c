/* wrapper/settings.c: parses the -fvptrsan flags. */
#include "wrapper/settings.h"

#include "common/match.h"
#include "common/memory.h"

bool settings_claims(const char *argument) { return match_prefix(argument, "-fvptrsan"); }

static char *apply_mode(struct settings *settings, const char *mode) {
  if (!match_word(mode, "full objects"))
    return memory_format("unknown mode '%s' in -fvptrsan=; the modes are full and objects", mode);
  settings->mode = strcmp(mode, "full") == 0 ? SETTINGS_FULL : SETTINGS_OBJECTS;
  return NULL;
}

static char *apply_checks(struct settings *settings, const char *checks) {
  for (const char *check = checks;; check++) {
    size_t length = strcspn(check, ",");
    if (!match_item(check, length, "members casts recycled pointer-pairs", ' '))
      return memory_format("unknown check '%.*s' in -fvptrsan-check=; the checks are members, "
                           "casts, recycled and pointer-pairs",
                           (int)length, check);
    check += length;
    if (!*check)
      break;
  }
  settings->check_members |= match_listed(checks, "members");
  settings->check_casts |= match_listed(checks, "casts");
  settings->check_pointer_pairs |= match_listed(checks, "pointer-pairs");
  settings->check_recycled |= match_listed(checks, "recycled");
  return NULL;
}

char *settings_apply(struct settings *settings, const char *flag) {
  const char *value;
  if ((value = match_prefix(flag, "-fvptrsan=")))
    return apply_mode(settings, value);
  if ((value = match_prefix(flag, "-fvptrsan-check=")))
    return apply_checks(settings, value);
  if ((value = match_prefix(flag, "-fvptrsan-ignorelist="))) {
    if (!*value)
      return memory_format("-fvptrsan-ignorelist= needs a file name");
    list_add(&settings->ignorelists, value);
  } else if (strcmp(flag, "-fvptrsan-bypass-pools") == 0) {
    settings->bypass_pools = true;
  } else if (strcmp(flag, "-fvptrsan-asan-compat") == 0) {
    settings->asan_compat = true;
  } else if (strcmp(flag, "-fvptrsan-replace-asan") == 0) {
    settings->replaces_asan = true;
  } else if (strcmp(flag, "-fvptrsan-afl") == 0) {
    settings->afl_folder = "/usr/lib/afl";
  } else if ((value = match_prefix(flag, "-fvptrsan-afl=")) && *value) {
    settings->afl_folder = value;
  } else if (strcmp(flag, "-fvptrsan-print=compile") == 0) {
    settings->print = SETTINGS_PRINT_COMPILE;
  } else if (strcmp(flag, "-fvptrsan-print=link") == 0) {
    settings->print = SETTINGS_PRINT_LINK;
  } else {
    return memory_format(
        "unknown flag '%s'; the valid ones are -fvptrsan=full|objects, "
        "-fvptrsan-check=members,casts,recycled,pointer-pairs, -fvptrsan-bypass-pools, "
        "-fvptrsan-ignorelist=FILE, -fvptrsan-asan-compat, -fvptrsan-replace-asan, "
        "-fvptrsan-afl[=FOLDER] and -fvptrsan-print=compile|link",
        flag);
  }
  return NULL;
}
