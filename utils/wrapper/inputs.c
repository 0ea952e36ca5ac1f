/* wrapper/inputs.c: makes objects depend on the plugins and the ignore lists. */
#include "wrapper/inputs.h"

#include "common/memory.h"
#include "wrapper/response.h"
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#define FNV_BASIS 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3

uint64_t inputs_digest(const struct list *files) {
  uint64_t digest = FNV_BASIS;
  for (size_t i = 0; i < files->count; i++) {
    FILE *file = fopen(files->items[i], "re");
    size_t size = 0;
    for (int byte; file && (byte = getc_unlocked(file)) != EOF;) {
      digest = (digest ^ (unsigned)byte) * FNV_PRIME;
      if (++size > (size_t)INPUTS_MAX_MEGABYTES << 20)
        errx(1, "error: '%s' is larger than %d MB", files->items[i], INPUTS_MAX_MEGABYTES);
    }
    if (!file || ferror(file))
      err(1, "error: cannot read '%s'", files->items[i]);
    fclose(file);
  }
  return digest;
}

static char *make_line_markers(const struct list *files) {
  char *text;
  size_t size;
  FILE *stream = memory_require(open_memstream(&text, &size));
  for (size_t i = 0; i < files->count; i++) {
    fputs("#line 1 \"", stream);
    for (const char *at = files->items[i]; *at; at++)
      fprintf(stream, "\\%03o", (unsigned char)*at);
    fputs("\"\n", stream);
  }
  fprintf(stream, "#line 1 \"<vptrsan %016lx>\"\n", inputs_digest(files));
  return memory_require(fclose(stream) == 0 ? text : NULL);
}

/* Names `files` in the preprocessor's output. A compiler cache in front of the wrapper sees none of
 * our flags, but hashes that output and the files that its line markers name. So the command
 * includes the first file, after remapping it to a text that holds only such markers. */
static void add_line_markers(const struct list *files, struct list *out) {
  char *text = make_line_markers(files);
  char *path = response_write(text);
  list_add(out, "-Xclang=-remap-file");
  list_adopt(out, memory_format("-Xclang=%s;%s", files->items[0], path));
  list_add(out, "-Xclang=-include");
  list_adopt(out, memory_format("-Xclang=%s", files->items[0]));
  free(path);
  free(text);
}

void inputs_declare(const struct list *files, bool preprocesses, struct list *out) {
  for (size_t i = 0; i < files->count; i++)
    list_adopt(out, memory_format("-Xclang=-fdepfile-entry=%s", files->items[i]));
  if (preprocesses)
    add_line_markers(files, out);
}
