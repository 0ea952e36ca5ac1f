/* common/list.c: a growing list of strings. */
#include "common/list.h"

#include "common/memory.h"
#include <stdlib.h>
#include <string.h>

void list_add(struct list *list, const char *item) {
  list_adopt(list, memory_require(strdup(item)));
}

void list_adopt(struct list *list, char *item) {
  if (list->count + 2 > list->capacity) {
    list->capacity = 2 * list->capacity + 16;
    list->items = memory_require(reallocarray(list->items, list->capacity, sizeof *list->items));
  }
  list->items[list->count++] = item;
  list->items[list->count] = NULL;
}

void list_free(struct list *list) {
  for (size_t i = 0; i < list->count; i++)
    free(list->items[i]);
  free(list->items);
  *list = (struct list){0};
}
