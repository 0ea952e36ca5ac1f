/* base/options.h: the run-time options. They are written only at start-up, so any thread may read
 * them without a lock. */
#pragma once
#include "base/text.h"

enum { OPTION_PATH_MAX = 4096, OPTIONS_TEXT_MAX = 64 * 1024 };
#define OPTION_AUTO SIZE_MAX

typedef bool option_flag;
typedef size_t option_byte;
typedef size_t option_size;
typedef size_t option_count;    /* It holds a size or OPTION_AUTO. */
typedef size_t option_choice;   /* The value's position in the list that starts the help. */
typedef size_t option_tristate; /* It holds 0, 1 or OPTION_AUTO. */
typedef size_t option_handling; /* It holds a HANDLE constant or OPTION_AUTO. */
typedef struct {
  char text[OPTION_PATH_MAX];
} option_path;

enum { HANDLE_NEVER, HANDLE_UNLESS_HANDLED, HANDLE_ALWAYS };
enum { STYLE_VPTRSAN, STYLE_ASAN };
enum { WHEN_AUTO, WHEN_ALWAYS, WHEN_NEVER };
enum { GUARD_RIGHT, GUARD_LEFT, GUARD_RANDOM };
enum { GUARD_METHOD_AUTO, GUARD_METHOD_MPROTECT };

struct options {
#define OPTION(type, name, initial, help) option_##type name;
#include "base/options.def"
#undef OPTION
};
extern struct options options CORE_API(options);

void options_set_defaults(struct options *o);
/* Applies "name=value" pairs, separated by colons, commas or blanks; a value may be quoted. On
 * failure, `error` says what is wrong. With `is_foreign`, the text is meant for another tool:
 * unknown names are no error, and the pairs after a bad one still apply. */
MUST_USE bool options_parse(struct options *o, struct slice pairs, bool is_foreign,
                            struct text *error);
/* Works like options_parse, but calls `after_pair` once each pair is applied, so that the caller
 * can follow an include. */
MUST_USE bool options_parse_each(struct options *o, struct slice pairs, bool is_foreign,
                                 struct text *error, void (*after_pair)(bool is_foreign));
void options_print_help(struct text *out);
