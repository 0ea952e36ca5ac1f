/* os/linux/find_object.h: gives the runtime, and the unwinder that is linked into it, glibc's
 * _dl_find_object. glibc 2.34 lacks that, so neither may import it. */
#pragma once
#include "base/compiler.h"
#include <link.h>

/* This is the start of glibc's struct dl_find_object. */
struct found_object {
  uint64_t flags;
  uintptr_t begin, end;
  const struct link_map *map;
  uintptr_t eh_frame_header;
  uint64_t reserved[7];
};

/* Returns 0 if a module holds `address`, or else -1. From glibc 2.35 on, it takes no lock. */
int find_object(uintptr_t address, struct found_object *found) __asm__("_dl_find_object");
