/* common/list.h: a growing list of strings, in the shape of an argv. */
#pragma once
#include <stddef.h>

struct list {   /* All zeroes is an empty list. */
  char **items; /* Owned by the list. Unless it is empty, a null pointer follows the last. */
  size_t count, capacity;
};

/* Appends a copy of `item`. */
void list_add(struct list *list, const char *item);
/* Appends `item`, which came from malloc and now belongs to the list. */
void list_adopt(struct list *list, char *item);
void list_free(struct list *list);
