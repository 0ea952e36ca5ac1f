/* tool/bugs.h: merges reports into distinct bugs: those of one kind and class at one line. */
#pragma once
#include <jansson.h>

enum { BUGS_MAX = 10000 };

struct bug {
  json_t *report;   /* The first. */
  json_t *programs; /* Its keys are their paths. */
  size_t count;
};

struct bugs { /* All zeroes is an empty set. */
  struct bug items[BUGS_MAX];
  size_t count;
  size_t reports, reports_left_out; /* A report is left out if its bug finds no room. */
  json_t *positions;                /* From a bug's identity to its place in `items`. */
};

void bugs_add(struct bugs *bugs, json_t *report);
/* The most frequent first. Nothing can be added afterwards. */
void bugs_sort(struct bugs *bugs);
