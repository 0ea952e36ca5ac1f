/* tool/log.c: reads the logs that json_path writes. */
#include "tool/log.h"

#include "common/match.h"
#include "common/memory.h"
#include "report/json_format.h"
#include "tool/print.h"
#include <errno.h>
#include <stdlib.h>

enum { MAX_COMPLAINTS = 10 };

struct reader {
  const char *path;
  size_t line, complaints;
  void (*visit)(json_t *report, void *context);
  void *context;
};

const char *log_text(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

json_int_t log_number(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

bool log_is_standard(const json_t *frame) {
  return json_is_true(json_object_get(frame, "standard"));
}

json_int_t log_line(const json_t *frame) {
  const json_int_t line = log_number(frame, "line");
  return line > 0 && *log_text(frame, "file") ? line : 0;
}

char *log_place(const json_t *frame) {
  const char *function = log_text(frame, "function"), *in = *function ? " in " : "";
  if (log_line(frame))
    return memory_format("%s:%lld%s%s", log_text(frame, "file"), log_line(frame), in, function);
  if (*log_text(frame, "module"))
    return memory_format("%s+%s%s%s", log_text(frame, "module"), log_text(frame, "offset"), in,
                         function);
  return memory_format("an unknown place");
}

char *log_short_place(const json_t *frame, const char *folder) {
  char *place = log_place(frame);
  const char *inside = folder[1] ? match_prefix(place, folder) : NULL;
  return inside ? memmove(place, inside, strlen(inside) + 1) : place;
}

/* Prints and frees `problem`. Past MAX_COMPLAINTS, problems are only counted. */
static void complain(struct reader *reader, char *problem) {
  if (++reader->complaints <= MAX_COMPLAINTS)
    print_escaped(stderr, "vptrsan: error: %s:%zu: %s\n", reader->path, reader->line, problem);
  free(problem);
}

/* Returns what is wrong with `report`, or null. Unknown members are allowed, because a later
 * release may add some. */
static char *find_problem(json_t *report) {
  json_error_t error;
  json_int_t version;
  const char *text;
  if (json_unpack(report, "{s:I}", "version", &version) != 0 || version < 1)
    return memory_format("not a report: it has no \"version\" of 1 or more");
  if (version > JSON_FORMAT_VERSION)
    return memory_format("the report has version %lld, but this vptrsan reads up to %d; use a "
                         "later vptrsan",
                         version, JSON_FORMAT_VERSION);
  if (json_unpack_ex(report, &error, 0, "{s:s, s:s, s:{}, s:[], s:[]}", "kind", &text, "message",
                     &text, "location", "stack", "events") != 0)
    return memory_format("a damaged report: %s", error.text);
  return NULL;
}

static void read_report(struct reader *reader, const char *text, size_t size) {
  json_error_t error;
  json_t *report = json_loadb(text, size, 0, &error);
  char *problem = report ? find_problem(report) : memory_format("not JSON: %s", error.text);
  if (problem)
    complain(reader, problem);
  else
    reader->visit(report, reader->context);
  json_decref(report);
}

static void read_line(struct reader *reader, const char *text, size_t size) {
  const char *const end = text + size, *unmarked = match_prefix(text, "\xef\xbb\xbf");
  text = unmarked ? unmarked : text;
  text += strspn(text, " \t\r");
  /* One line may hold several reports, because a writer that was killed leaves no newline. */
  while (text < end) {
    const char *next = memmem(text + 1, end - text - 1, JSON_LINE_START, strlen(JSON_LINE_START));
    read_report(reader, text, (next ? next : end) - text);
    text = next ? next : end;
  }
}

/* Reads the file line by line. Unlike getline, it gives up on a line that exceeds
 * JSON_LINE_BYTES. */
static void read_lines(struct reader *reader, FILE *file) {
  char *text = memory_require(malloc(JSON_LINE_BYTES + 1));
  for (int c = 0; c != EOF;) {
    size_t size = 0;
    while ((c = getc_unlocked(file)) != EOF && c != '\n' && size < JSON_LINE_BYTES)
      text[size++] = (char)c;
    text[size] = '\0';
    reader->line++;
    if (c != EOF && c != '\n') {
      complain(reader, memory_format("the line is longer than the limit of %d bytes, so the rest "
                                     "of the file is left unread",
                                     JSON_LINE_BYTES));
      break;
    }
    read_line(reader, text, size);
  }
  free(text);
}

bool log_read(const char *path, void (*visit)(json_t *report, void *context), void *context) {
  struct reader reader = {.path = path, .visit = visit, .context = context};
  FILE *file = fopen(path, "r");
  if (file)
    read_lines(&reader, file);
  const bool is_read = file && !ferror(file);
  if (!is_read)
    print_escaped(stderr, "vptrsan: error: cannot read '%s': %s\n", path, strerror(errno));
  if (reader.complaints > MAX_COMPLAINTS)
    print_escaped(stderr, "vptrsan: error: %s: %zu more bad lines\n", path,
                  reader.complaints - MAX_COMPLAINTS);
  if (file)
    fclose(file);
  return is_read && !reader.complaints;
}
