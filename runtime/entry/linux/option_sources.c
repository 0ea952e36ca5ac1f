/* entry/linux/option_sources.c: gathers the options from the program, the environment and files. */
#include "entry/linux/option_sources.h"
#include "base/options.h"
#include "os/files.h"
#include "os/output.h"
#include "os/pages.h"
#include "os/process.h"
#include "report/suppressions.h"
#include "vptrsan/vptrsan.h"
#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

#pragma weak __vptrsan_default_options
#pragma weak __asan_default_options
#pragma weak __lsan_default_options

enum { MAX_INCLUDE_DEPTH = 16 };

static void follow_includes(bool is_foreign);

/* Applies the options in `pairs`. A foreign source is one that was written for another sanitizer.
 */
static void apply(const char *source, const char *pairs, bool is_foreign) {
  TEXT_ON_STACK(error, 512);
  const bool is_good =
      options_parse_each(&options, slice_of(pairs), is_foreign, &error, follow_includes);
  if (!is_good && !is_foreign)
    output_die("%s: %s", source, error.data);
  if (!is_good) /* The sanitizer that it was written for may accept it. */
    output_notice("%s: %s, so that is ignored", source, error.data);
  /* Each source may name its own suppression file, as ASAN_OPTIONS and LSAN_OPTIONS do. */
  suppressions_load(options.suppressions.text);
  options.suppressions.text[0] = 0;
}

/* Expands %b, %d and %p in the name of an included file to the program's name, its folder and the
 * process's id. */
static void expand_name(struct text *out, struct slice name) {
  struct slice folder = slice_of(process_executable());
  const struct slice program = slice_last(&folder, '/');
  while (name.size)
    if (slice_consume(&name, "%b")) {
      text_add_raw(out, program);
    } else if (slice_consume(&name, "%d")) {
      text_add_raw(out, folder);
    } else if (slice_consume(&name, "%p")) {
      text_add(out, "%ld", process_id());
    } else {
      text_add_raw(out, (struct slice){name.data, 1});
      name = (struct slice){name.data + 1, name.size - 1};
    }
}

/* Replaces a byte order mark and all comments with spaces. A comment runs from a '#' that starts a
 * word to the end of its line. */
static void remove_comments(struct text *file) {
  struct slice start = text_slice(file);
  if (slice_consume(&start, "\xef\xbb\xbf"))
    bytes_fill(file->data, ' ', file->size - start.size);
  bool is_comment = false;
  char quote = 0, before = ' ';
  for (char *at = file->data; *at; before = *at++) {
    if (*at == '\n' || *at == '\r')
      is_comment = false;
    else if (is_comment || (*at == '#' && !quote && (uint8_t)before <= ' '))
      is_comment = (*at = ' ');
    else if (quote ? *at == quote : before == '=' && (*at == '\'' || *at == '"'))
      quote = quote ? 0 : *at;
  }
}

static void include(option_path *option, const char *option_name, bool is_foreign) {
  static unsigned depth;
  if (!option->text[0])
    return;
  /* One byte more than the limit is read, so that the parser can tell that there are too many. */
  const size_t bytes = OPTION_PATH_MAX + OPTIONS_TEXT_MAX + 2;
  struct text path = {pages_reserve(bytes, "options"), 0, OPTION_PATH_MAX};
  struct text file = {path.data + OPTION_PATH_MAX, 0, bytes - OPTION_PATH_MAX};
  expand_name(&path, slice_of(option->text));
  option->text[0] = 0;
  const int error = files_read(path.data, &file);
  if (error && (option == &options.include || (error != -ENOENT && error != -ENOTDIR)))
    output_die("cannot read %s=%s: %s", option_name, path.data, files_error(error));
  if (slice_of(file.data).size < file.size)
    output_die("%s=%s has zero bytes in it; save it as UTF-8", option_name, path.data);
  if (++depth > MAX_INCLUDE_DEPTH)
    output_die("%s=%s is nested more than %d deep; does it include itself?", option_name, path.data,
               MAX_INCLUDE_DEPTH);
  remove_comments(&file);
  apply(path.data, file.data, is_foreign);
  depth--;
  pages_unreserve(path.data, bytes);
}

static void follow_includes(bool is_foreign) {
  include(&options.include, "include", is_foreign);
  include(&options.include_if_exists, "include_if_exists", is_foreign);
}

void option_sources_read(void) {
  options_set_defaults(&options);
  /* AFL++ counts only a signal as a crash, so under it a report aborts. */
  options.abort_on_error = process_getenv("__AFL_SHM_ID");
  if (__asan_default_options)
    apply("__asan_default_options", __asan_default_options(), true);
  if (__lsan_default_options)
    apply("__lsan_default_options", __lsan_default_options(), true);
  if (__vptrsan_default_options)
    apply("__vptrsan_default_options", __vptrsan_default_options(), false);
  apply("LSAN_OPTIONS", process_getenv("LSAN_OPTIONS"), true);
  apply("ASAN_OPTIONS", process_getenv("ASAN_OPTIONS"), true);
  apply("VPTRSAN_OPTIONS", process_getenv("VPTRSAN_OPTIONS"), false);
}
