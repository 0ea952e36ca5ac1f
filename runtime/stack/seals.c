/* stack/seals.c: counts how often threads have abandoned frames. */
#include "stack/seals.h"
#include "os/threads.h"

uint32_t seals_abandonments[VPTRSAN_FRAME_GROUPS];

void seals_abandon(void) {
  __atomic_add_fetch(&seals_abandonments[this_thread.number % VPTRSAN_FRAME_GROUPS], 1,
                     __ATOMIC_RELAXED);
}
