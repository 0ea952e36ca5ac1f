/* tool/massif.c: prints looks at a running program's heap as a Massif profile. */
#include "tool/massif.h"

#include "common/memory.h"
#include "tool/log.h"
#include "tool/print.h"
#include <stdlib.h>
#include <string.h>

enum { STACKS_KEPT = 100 };

/* A node of the tree has its "bytes", its "frame", and "callers", which maps frames to nodes. */
static json_t *make_node(json_t *frame) {
  return memory_require(json_pack("{s:i, s:O?, s:{}}", "bytes", 0, "frame", frame, "callers"));
}

static void add_holder(json_t *node, const json_t *holder) {
  json_t *frame;
  size_t i;
  json_array_foreach(json_object_get(holder, "stack"), i, frame) {
    json_t *callers = json_object_get(node, "callers");
    if (!json_object_get(callers, log_text(frame, "pc")))
      json_object_set_new(callers, log_text(frame, "pc"), make_node(frame));
    node = json_object_get(callers, log_text(frame, "pc"));
    json_integer_set(json_object_get(node, "bytes"),
                     log_number(node, "bytes") + log_number(holder, "bytes"));
  }
}

/* The format has no way to quote a newline. */
static void print_line(char *text) {
  for (char *at = text; (at = strchr(at, '\n'));)
    *at = ' ';
  print_escaped(stdout, "%s\n", text);
  free(text);
}

static char *describe_frame(const json_t *frame) {
  const char *function = *log_text(frame, "function") ? log_text(frame, "function") : "???";
  if (log_line(frame))
    return memory_format("%s: %s (%s:%lld)", log_text(frame, "pc"), function,
                         basename(log_text(frame, "file")), log_line(frame));
  return memory_format("%s: %s (in %s)", log_text(frame, "pc"), function,
                       log_text(frame, "module"));
}

static json_t *take_heaviest(json_t *callers) {
  const char *key, *heaviest = NULL;
  json_t *node, *found = NULL;
  json_object_foreach(callers, key, node) {
    if (!found || log_number(node, "bytes") > log_number(found, "bytes")) {
      found = node;
      heaviest = key;
    }
  }
  json_incref(found);
  if (found)
    json_object_del(callers, heaviest);
  return found;
}

/* Prints a tree, and frees it. */
static void print_tree(json_t *node, int depth) {
  json_t *callers = json_object_get(node, "callers"), *caller;
  const char *key;
  json_int_t rest = log_number(node, "bytes");
  json_object_foreach(callers, key, caller) rest -= log_number(caller, "bytes");
  const bool has_rest = rest > 0 && (json_object_size(callers) || !depth);
  printf("%*sn%zu: %lld ", depth, "", json_object_size(callers) + has_rest,
         log_number(node, "bytes"));
  print_line(
      depth ? describe_frame(json_object_get(node, "frame"))
            : memory_format("(heap allocation functions) malloc/new/new[], --alloc-fns, etc."));
  while ((caller = take_heaviest(callers)))
    print_tree(caller, depth + 1);
  if (has_rest)
    printf("%*sn0: %lld in 1 place, below massif's threshold (0.00%%)\n", depth + 1, "", rest);
  json_decref(node);
}

void massif_print(const json_t *look, long number) {
  if (!number) {
    puts("desc: vptrsan inspect");
    print_line(memory_format("cmd: %s", log_text(look, "program")));
    puts("time_unit: ms");
  }
  printf(
      "#-----------\nsnapshot=%ld\n#-----------\ntime=%lld\nmem_heap_B=%lld\nmem_heap_extra_B=0\n"
      "mem_stacks_B=0\nheap_tree=detailed\n",
      number, log_number(look, "time_ms"), log_number(look, "bytes"));
  json_t *root = make_node(NULL);
  const json_t *holders = json_object_get(look, "holders");
  json_integer_set(json_object_get(root, "bytes"), log_number(look, "bytes"));
  for (size_t i = 0; i < json_array_size(holders) && i < STACKS_KEPT; i++)
    add_holder(root, json_array_get(holders, i));
  print_tree(root, 0);
}
