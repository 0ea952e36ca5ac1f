/* os/linux/advice.h: the kinds of advice for madvise that older headers lack. Their names there
 * start with MADV_. */
#pragma once

enum {
  ADVICE_POPULATE_WRITE = 23,
  ADVICE_DONTNEED_LOCKED = 24,
  ADVICE_GUARD_INSTALL = 102,
  ADVICE_GUARD_REMOVE = 103
};
