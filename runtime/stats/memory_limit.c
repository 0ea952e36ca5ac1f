/* stats/memory_limit.c: applies soft_rss_limit_mb and hard_rss_limit_mb. */
#include "stats/memory_limit.h"
#include "os/output.h"
#include "os/resident.h"
#include "report/report.h"

/* A look costs three system calls, so it is taken only after this many bytes. Each block counts as
 * at least the second amount. */
#define BYTES_PER_LOOK MB
#define LEAST_COUNTED ((size_t)64)

static size_t unseen_bytes = BYTES_PER_LOOK;

bool memory_limit_allows(size_t size) {
  if (__atomic_add_fetch(&unseen_bytes, min_size(max_size(size, LEAST_COUNTED), BYTES_PER_LOOK),
                         __ATOMIC_RELAXED) < BYTES_PER_LOOK ||
      report_is_running() || report_is_dying())
    return true;
  const size_t megabytes = resident_bytes() / MB;
  if (options.hard_rss_limit_mb && megabytes > options.hard_rss_limit_mb) {
    output_notice("hard rss limit exhausted (%zuMb vs %zuMb)", options.hard_rss_limit_mb,
                  megabytes);
    report_die(0);
  }
  if (options.soft_rss_limit_mb && megabytes > options.soft_rss_limit_mb)
    return false;
  __atomic_store_n(&unseen_bytes, 0, __ATOMIC_RELAXED);
  return true;
}
