/* common/list.h: a growing list of strings that can be passed as an argv. The list owns its
 * strings. Running out of memory ends the process. */
#pragma once
#include <stddef.h>

struct list {   /* All zeroes is an empty list. */
  char **items; /* A null pointer follows the last item, unless the list is empty. */
  size_t count, capacity;
};

/* Appends a copy of `item`. */
void list_add(struct list *list, const char *item);
/* Appends `item`, which came from malloc and now belongs to the list. */
void list_adopt(struct list *list, char *item);
/* Frees the items and the array that holds them. */
void list_free(struct list *list);
