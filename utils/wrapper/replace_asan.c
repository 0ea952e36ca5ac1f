/* wrapper/replace_asan.c: takes AddressSanitizer's flags out of a command. */
#include "wrapper/replace_asan.h"

#include "common/match.h"
#include "common/memory.h"
#include "wrapper/command.h"
#include <stdlib.h>

static const char sanitizers[] = "address pointer-compare pointer-subtract";

static bool is_only_for_asan(const char *flag) {
  return match_word(flag, "-shared-libasan -static-libasan -shared-libsan -static-libsan -lasan") ||
         match_prefix(flag, "-fsanitize-address-") || match_prefix(flag, "-fno-sanitize-address-");
}

/* Appends -fsanitize= with those of `names` that are not AddressSanitizer's, if there are any. */
static void add_other_sanitizers(const char *names, struct list *out) {
  char *flag = NULL;
  for (const char *name = names; *name; name += *name == ',') {
    const size_t length = strcspn(name, ",");
    if (!match_item(name, length, sanitizers, ' ')) {
      char *longer = memory_format("%s%s%.*s", flag ? flag : "-fsanitize=", flag ? "," : "",
                                   (int)length, name);
      free(flag);
      flag = longer;
    }
    name += length;
  }
  if (flag)
    list_adopt(out, flag);
}

void replace_asan(struct list *arguments, struct settings *settings) {
  /* The program's annotations are on just where they would have been. */
  const char *heap_owner = command_read(arguments).heap_owner;
  const bool has_asan = heap_owner && match_word(heap_owner, "address");
  settings->asan_compat |= has_asan;
  struct list kept = {0};
  for (size_t i = 0; i < arguments->count; i++) {
    const char *argument = arguments->items[i], *names = match_prefix(argument, "-fsanitize=");
    const char *value =
        i + 1 < arguments->count && command_takes_value(argument) ? arguments->items[++i] : NULL;
    if (names) {
      add_other_sanitizers(names, &kept);
      settings->check_pointer_pairs |=
          has_asan && settings->mode != SETTINGS_OBJECTS &&
          (match_listed(names, "pointer-compare") || match_listed(names, "pointer-subtract"));
    } else if (!is_only_for_asan(argument) &&
               !(value && match_word(argument, "-mllvm") && match_prefix(value, "-asan-"))) {
      list_add(&kept, argument);
      if (value)
        list_add(&kept, value);
    }
  }
  list_free(arguments);
  *arguments = kept;
}
