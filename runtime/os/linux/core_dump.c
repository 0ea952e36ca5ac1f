/* os/linux/core_dump.c: finds the pages that hold data in terabytes of reserved addresses.
 *
 * To ask about each page would take minutes. But the kernel sums up each mapping in
 * /proc/self/smaps, and skips empty page tables as it does so. So a large mapping that holds data
 * is split, and the parts are looked at again, until they are small enough for mincore. */
#include "os/core_dump.h"
#include "os/files.h"
#include "os/linux/syscall.h"
#include "os/pages.h"
#include "os/process.h"
#include "vptrsan/abi.h"
#include <sys/mman.h>
#include <sys/resource.h>

enum { PARTS = 32, MAX_ROUNDS = 6, PAGES_AT_ONCE = 1024 };
#define SMALL_MAPPING (256 * MB)
/* Pages that are no further apart than this stay in one mapping, whose number the kernel limits. */
#define BRIDGED_GAP (64 * KB)

struct survey {
  uintptr_t begin, end; /* The mapping whose lines are being read. */
  uint64_t resident_kb, swapped_kb;
  bool has_split, includes;
};

bool core_dump_is_enabled(void) {
  struct rlimit limit = {0};
  TEXT_ON_STACK(pattern, 8);
  SYSCALL(SYS_getrlimit, RLIMIT_CORE, &limit);
  /* The limit does not apply to a core that is piped to a program. */
  return limit.rlim_cur ||
         (!files_read("/proc/sys/kernel/core_pattern", &pattern) && pattern.data[0] == '|');
}

/* A difference in any flag keeps two parts from merging. This one concerns only reads from swap. */
static void split(uintptr_t begin, uintptr_t end) {
  const size_t part = round_up((end - begin) / PARTS, HUGE_PAGE_BYTES);
  for (size_t i = 0; begin + i * part < end; i++)
    SYSCALL(SYS_madvise, begin + i * part, min_size(part, end - begin - i * part),
            i % 2 ? MADV_RANDOM : MADV_SEQUENTIAL);
}

static void include(uintptr_t begin, uintptr_t end) {
  if (begin < end)
    SYSCALL(SYS_madvise, begin, end - begin, MADV_DODUMP);
}

static void include_resident(uintptr_t begin, uintptr_t end) {
  uintptr_t run_begin = 0, run_end = 0;
  for (uintptr_t at = begin; at < end; at += PAGES_AT_ONCE * PAGE_BYTES) {
    uint8_t is_resident[PAGES_AT_ONCE];
    const size_t pages = min_size(PAGES_AT_ONCE, (end - at) / PAGE_BYTES);
    if (SYSCALL(SYS_mincore, at, pages * PAGE_BYTES, is_resident))
      continue;
    for (size_t i = 0; i < pages; i++) {
      const uintptr_t page = at + i * PAGE_BYTES;
      if (!(is_resident[i] & 1)) // NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult)
        continue;
      if (page > run_end + BRIDGED_GAP) {
        include(run_begin, run_end);
        run_begin = page;
      }
      run_end = page + PAGE_BYTES;
    }
  }
  include(run_begin, run_end);
}

static void visit_mapping(struct survey *survey) {
  uintptr_t reserved_begin, reserved_end;
  if ((!survey->resident_kb && !survey->swapped_kb) ||
      !pages_next_reserved(survey->begin, &reserved_begin, &reserved_end) ||
      reserved_begin > survey->begin)
    return;
  if (survey->end - survey->begin > SMALL_MAPPING) {
    split(survey->begin, survey->end);
    survey->has_split = true;
  } else if (survey->includes) {
    (survey->swapped_kb ? include : include_resident)(survey->begin, survey->end);
  }
}

static uint64_t kilobytes_in(struct slice value) {
  uint64_t number;
  value = slice_trim(value);
  return slice_to_number(slice_next(&value, ' '), 10, &number) ? number : 0;
}

/* A mapping's lines start with its range, and end with its flags, where dd means "do not dump". */
static bool read_line(struct slice line, void *context) {
  struct survey *survey = context;
  uint64_t begin, end;
  struct slice rest = line;
  if (slice_consume(&line, "Rss:")) {
    survey->resident_kb = kilobytes_in(line);
  } else if (slice_consume(&line, "Swap:")) {
    survey->swapped_kb = kilobytes_in(line);
  } else if (slice_consume(&line, "VmFlags:") && slice_contains(line, " dd")) {
    visit_mapping(survey);
  } else if (slice_to_number(slice_next(&rest, '-'), 16, &begin) &&
             slice_to_number(slice_next(&rest, ' '), 16, &end)) {
    survey->begin = begin;
    survey->end = end;
  }
  return true;
}

void core_dump_include_used_pages(void) {
  struct survey survey = {.has_split = true};
  for (int round = 0; round < MAX_ROUNDS && survey.has_split; round++) {
    survey.has_split = false;
    files_for_each_line("/proc/thread-self/smaps", read_line, &survey);
  }
  survey.includes = true;
  files_for_each_line("/proc/thread-self/smaps", read_line, &survey);
  /* The type-check cache is large and sparse, and nothing is lost with it. */
  const uintptr_t cache = round_up((uintptr_t)__vptrsan_checks.type_cache, PAGE_BYTES);
  SYSCALL(SYS_madvise, cache, sizeof __vptrsan_checks.type_cache - PAGE_BYTES, MADV_DONTDUMP);
  process_executable(); /* This remembers the path, for whoever reads the core file. */
}

void core_dump_prepare(void) {
  if (core_dump_is_enabled())
    core_dump_include_used_pages();
}
