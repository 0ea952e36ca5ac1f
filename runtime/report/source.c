/* report/source.c: reads the lines of the program's source around a location. */
#include "report/source.h"
#include "base/bits.h"
#include "base/options.h"
#include "os/files.h"

struct excerpt {
  struct text *out;
  uint64_t first, last, line;
};

static bool add_if_wanted(struct slice text, void *context) {
  struct excerpt *excerpt = context;
  if (++excerpt->line < excerpt->first)
    return true;
  const struct slice trimmed = slice_trim(text);
  text.size = trimmed.size ? (size_t)(trimmed.data - text.data) + trimmed.size : 0;
  text_add(excerpt->out, "%.*s\n", (int)min_size(text.size, SOURCE_MAX_LINE), text.data);
  return excerpt->line < excerpt->last;
}

void source_add_lines(struct text *out, const struct location *where, uint64_t first,
                      uint64_t last) {
  TEXT_ON_STACK(path, OPTION_PATH_MAX);
  text_add_raw(&path, where->file);
  if (where->line)
    files_for_each_line(path.data, add_if_wanted, &(struct excerpt){out, first, last, 0});
}
