/* tool/html.c: writes bugs as one web page. Everything from a log passes through put_text. */
#include "tool/html.h"

#include "common/match.h"
#include "tool/log.h"
#include "tool/paths.h"
#include "tool/print.h"
#include "tool/subcommands.h"
#include <err.h>
#include <stdlib.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<title>VptrSanitizer summary</title>\n<style>\n"
    ":root { color-scheme: light dark; --line: #8885; --shade: #8881; --red: #d33; }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: 1.5rem auto; padding: "
    "0 1rem; }\n"
    "h1 { font-size: 1.5rem; } h2 { font-size: 1.15rem; margin: 0; } h3 { font-size: 1rem; margin: "
    "1rem 0 .3rem; }\n"
    "p { margin: .4rem 0; } p, td, li, h2, h3 { overflow-wrap: anywhere; }\n"
    "table { border-collapse: collapse; width: 100%; }\n"
    "th, td { text-align: left; padding: .25rem .7rem; border-bottom: 1px solid var(--line); }\n"
    "th:first-child, td:first-child { text-align: right; } td:nth-child(-n+2) { white-space: "
    "nowrap; }\n"
    "section { border: 1px solid var(--line); border-radius: 6px; margin: 1.3rem 0; padding: .9rem "
    "1.1rem; }\n"
    "pre, ol, code { font: 13px/1.45 ui-monospace, monospace; }\n"
    "pre { background: var(--shade); margin: .4rem 0; padding: .5rem .7rem; overflow-x: auto; }\n"
    "mark { background: #d333; color: inherit; } ol { margin: .3rem 0; } summary { cursor: "
    "pointer; }\n"
    ".kind, .warning { color: var(--red); } .quiet, summary { opacity: .65; }\n"
    "</style>\n";

struct page {
  FILE *file;
  char *folder; /* Paths under this folder are shown from there. */
};

static void put_some(const struct page *page, const char *text, size_t size) {
  for (const char *at = text; at < text + size; at++)
    if (strchr("&<>\"'", *at))
      fprintf(page->file, "&#%d;", *at);
    else if (((unsigned char)*at < ' ' && *at != '\n' && *at != '\t') || *at == 0x7f)
      fprintf(page->file, "\\x%02x", *at);
    else
      fputc(*at, page->file);
}

static void put_text(const struct page *page, const char *before, const char *text,
                     const char *after) {
  fputs(before, page->file);
  put_some(page, text, strlen(text));
  fputs(after, page->file);
}

static void put_place(const struct page *page, const json_t *frame) {
  char *place = log_short_place(frame, page->folder);
  put_text(page, "", place, "");
  free(place);
}

static void put_source(const struct page *page, const json_t *location) {
  const char *text = log_text(location, "source");
  if (!*text)
    return;
  fputs("<pre>", page->file);
  for (unsigned long long number = log_number(location, "source_line"); *text; number++) {
    const size_t size = strcspn(text, "\n");
    const bool is_blamed = number == (unsigned long long)log_line(location);
    fprintf(page->file, "%s<span class=\"quiet\">%5llu</span>  ", is_blamed ? "<mark>" : "",
            number);
    put_some(page, text, size);
    fputs(is_blamed ? "</mark>\n" : "\n", page->file);
    text += size + (text[size] != '\0');
  }
  fputs("</pre>\n", page->file);
}

/* Shows where `owner`, which is a report or an event, took place. */
static void put_site(const struct page *page, const json_t *owner) {
  const json_t *location = json_object_get(owner, "location"),
               *stack = json_object_get(owner, "stack"), *frame;
  fputs("<p><code>", page->file);
  put_place(page, location);
  fputs("</code></p>\n", page->file);
  put_source(page, location);
  fprintf(page->file, "<details><summary>Stack of %zu frame%s</summary><ol start=\"0\">\n",
          json_array_size(stack), print_plural(json_array_size(stack)));
  size_t i;
  json_array_foreach(stack, i, frame) {
    fputs(log_is_standard(frame) ? "<li class=\"quiet\">" : "<li>", page->file);
    put_place(page, frame);
    fputs("</li>\n", page->file);
  }
  fputs("</ol></details>\n", page->file);
}

static void put_bug(const struct page *page, const struct bug *bug, size_t number) {
  const json_t *report = bug->report, *item;
  const char *program;
  size_t i;
  fprintf(page->file, "<section id=\"bug-%zu\">\n", number);
  put_text(page, "<h2><span class=\"kind\">", log_text(report, "kind"), "</span>");
  fprintf(page->file, " <span class=\"quiet\">in %zu report%s</span></h2>\n", bug->count,
          print_plural(bug->count));
  put_text(page, "<p>", log_text(report, "message"), "</p>\n");
  put_site(page, report);
  json_array_foreach(json_object_get(report, "events"), i, item) {
    put_text(page, "<h3>", log_text(item, *log_text(item, "message") ? "message" : "role"),
             "</h3>\n");
    put_site(page, item);
  }
  json_array_foreach(json_object_get(report, "notes"), i, item) if (json_string_length(item))
      put_text(page, "<pre>", json_string_value(item), "</pre>\n");
  const char *before = "<p class=\"quiet\">Seen in <code>";
  json_object_foreach(bug->programs, program, item) {
    const char *inside = match_prefix(program, page->folder);
    put_text(page, before, inside ? inside : program, "</code>");
    before = ", <code>";
  }
  fputs("\n</section>\n", page->file);
}

static void put_index(const struct page *page, const struct bugs *bugs) {
  fputs("<table>\n<tr><th>Reports<th>Kind<th>Place\n", page->file);
  for (size_t i = 0; i < bugs->count; i++) {
    fprintf(page->file, "<tr><td>%zu<td><a href=\"#bug-%zu\">", bugs->items[i].count, i + 1);
    put_text(page, "", log_text(bugs->items[i].report, "kind"), "</a><td><code>");
    put_place(page, json_object_get(bugs->items[i].report, "location"));
    fputs("</code>\n", page->file);
  }
  fputs("</table>\n", page->file);
}

void html_write(const char *path, const struct bugs *bugs, bool is_complete) {
  const struct page page = {fopen(path, "w"), paths_current_folder()};
  if (!page.file)
    err(STATUS_ERROR, "error: cannot write '%s'", path);
  fprintf(page.file, "%s<h1>VptrSanitizer found %zu distinct bug%s in %zu report%s</h1>\n", head,
          bugs->count, print_plural(bugs->count), bugs->reports, print_plural(bugs->reports));
  if (!is_complete)
    fputs("<p class=\"warning\">Some reports could not be read, so this page may lack bugs.</p>\n",
          page.file);
  if (bugs->count)
    put_index(&page, bugs);
  for (size_t i = 0; i < bugs->count; i++)
    put_bug(&page, &bugs->items[i], i + 1);
  fputs("</html>\n", page.file);
  const bool has_failed = ferror(page.file);
  if (fclose(page.file) != 0 || has_failed)
    err(STATUS_ERROR, "error: cannot write '%s'", path);
  free(page.folder);
}
