/* os/clock.h: tells the time and sleeps. Any thread or signal handler may call these. */
#pragma once
#include "base/compiler.h"

#define NS_PER_MS 1000000L
#define NS_PER_S 1000000000L

/* Returns the nanoseconds since some fixed moment. The value never decreases. */
int64_t clock_now_ns(void);
/* Sleeps for that long, or until a signal handler runs. It is no cancellation point. */
void clock_sleep_ns(int64_t nanoseconds);
