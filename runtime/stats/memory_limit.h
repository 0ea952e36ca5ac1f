/* stats/memory_limit.h: applies soft_rss_limit_mb and hard_rss_limit_mb. The runtime has no thread
 * of its own, so it looks at the resident size as the program allocates. Any thread may call in. */
#pragma once
#include "base/options.h"

static inline bool memory_limit_is_set(void) {
  return options.soft_rss_limit_mb || options.hard_rss_limit_mb;
}

/* Returns whether an allocation of `size` bytes may go ahead. Above the hard limit, it ends the
 * process. */
bool memory_limit_allows(size_t size);
