/* tool/sarif.c: prints bugs as SARIF 2.1.0. */
#include "tool/sarif.h"

#include "common/match.h"
#include "common/memory.h"
#include "tool/log.h"
#include "tool/paths.h"
#include <ctype.h>
#include <stdlib.h>

#define ROOT_ID "SRCROOT"
#define PACK(...) ((json_t *)memory_require(json_pack(__VA_ARGS__)))

static json_t *make_uri(const char *path) {
  char *uri = memory_require(malloc(sizeof "file://" + 3 * strlen(path)));
  char *end = stpcpy(uri, path[0] == '/' ? "file://" : "");
  for (const unsigned char *at = (const unsigned char *)path; *at; at++)
    end += sprintf(end, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
  json_t *result = PACK("s", uri);
  free(uri);
  return result;
}

/* Makes a SARIF message. Braces are doubled, because a single one would start a placeholder. */
static json_t *make_message(const char *text) {
  char *escaped = memory_require(malloc(2 * strlen(text) + 1)), *end = escaped;
  for (const char *at = text; *at; *end++ = *at++)
    if (*at == '{' || *at == '}')
      *end++ = *at;
  json_t *message = PACK("{s:s%}", "text", escaped, (size_t)(end - escaped));
  free(escaped);
  return message;
}

/* Makes a frame's location. It has no column, because logs count bytes and SARIF counts
 * characters. */
static json_t *make_physical_location(const json_t *frame, const char *root) {
  const char *file = log_text(frame, log_line(frame) ? "file" : "module");
  if (!*file)
    return NULL;
  char *whole = paths_normalize(root, file);
  const char *inside = match_prefix(whole, root), *path = inside ? inside : whole;
  json_t *location = PACK("{s:{s:o, s:s*}, s:o*}", "artifactLocation", "uri", make_uri(path),
                          "uriBaseId", inside ? ROOT_ID : NULL, "region",
                          log_line(frame) ? PACK("{s:I}", "startLine", log_line(frame)) : NULL);
  free(whole);
  return location;
}

static json_t *make_location(const json_t *frame, const char *root) {
  const char *function = log_text(frame, "function");
  return PACK("{s:o*, s:o*}", "physicalLocation", make_physical_location(frame, root),
              "logicalLocations",
              *function ? PACK("[{s:s}]", "fullyQualifiedName", function) : NULL);
}

/* Makes a SARIF stack from the frames of `owner`, which is a report or an event. */
static json_t *make_stack(const json_t *owner, const char *title, const char *root) {
  json_t *frames = PACK("[]"), *frame;
  size_t i;
  json_array_foreach(json_object_get(owner, "stack"), i, frame)
      json_array_append_new(frames, PACK("{s:o}", "location", make_location(frame, root)));
  return PACK("{s:o, s:o}", "message", make_message(title), "frames", frames);
}

/* Appends `item` unless the list has an equal one, because most of the schema's lists must be free
 * of duplicates. It takes ownership of `item`. */
static void add_once(json_t *list, json_t *item) {
  size_t at = 0;
  while (at < json_array_size(list) && !json_equal(json_array_get(list, at), item))
    at++;
  if (at == json_array_size(list))
    json_array_append(list, item);
  json_decref(item);
}

static json_t *make_result(const struct bug *bug, const char *root) {
  const json_t *report = bug->report;
  const char *kind = log_text(report, "kind");
  json_t *stacks = PACK("[o]", make_stack(report, kind, root)), *related = PACK("[]"), *event;
  size_t i;
  json_array_foreach(json_object_get(report, "events"), i, event) {
    json_t *location = make_location(json_object_get(event, "location"), root);
    json_object_set_new(location, "message", make_message(log_text(event, "role")));
    add_once(related, location);
    add_once(stacks, make_stack(event, log_text(event, "role"), root));
  }
  return PACK("{s:s, s:s, s:o, s:I, s:[o], s:o, s:o}", "ruleId", kind, "level", "error", "message",
              make_message(log_text(report, "message")), "occurrenceCount", (json_int_t)bug->count,
              "locations", make_location(json_object_get(report, "location"), root),
              "relatedLocations", related, "stacks", stacks);
}

void sarif_print(const struct bugs *bugs, bool is_complete) {
  char *root = paths_current_folder();
  json_t *rules = PACK("[]"), *results = PACK("[]");
  for (const struct bug *bug = bugs->items; bug < bugs->items + bugs->count; bug++) {
    add_once(rules, PACK("{s:s}", "id", log_text(bug->report, "kind")));
    json_array_append_new(results, make_result(bug, root));
  }
  json_t *run = PACK("{s:{s:{s:s, s:s, s:o}}, s:[{s:b}], s:{s:{s:o}}, s:o}", "tool", "driver",
                     "name", "VptrSanitizer", "version", TOOL_VERSION, "rules", rules,
                     "invocations", "executionSuccessful", is_complete, "originalUriBaseIds",
                     ROOT_ID, "uri", make_uri(root), "results", results);
  json_t *log = PACK("{s:s, s:[o]}", "version", "2.1.0", "runs", run);
  json_dumpf(log, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
  putchar('\n');
  json_decref(log);
  free(root);
}
