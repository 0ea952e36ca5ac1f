/* os/linux/resident.c: asks the kernel which pages of a range hold data. */
#include "os/resident.h"
#include "os/files.h"
#include "os/linux/syscall.h"
#include "os/pages.h"
#include <sys/ioctl.h>

/* These are bits of an entry of /proc/self/pagemap. */
#define ENTRY_IS_PRESENT ((uint64_t)1 << 63)
#define ENTRY_IS_SWAPPED ((uint64_t)1 << 62)

/* These declare the PAGEMAP_SCAN request of Linux 6.7, which older headers lack. */
struct scan_region {
  uint64_t begin, end, categories;
};
struct scan_request {
  uint64_t size, flags, begin, end, walk_end, regions, capacity, max_pages;
  uint64_t inverted, all_of, any_of, returned;
};
enum { SCAN_IS_PRESENT = 1 << 3, SCAN_IS_SWAPPED = 1 << 4, SCAN_IS_ZERO_PAGE = 1 << 5 };
#define SCAN_PAGES _IOWR('f', 16, struct scan_request)

static int page_map = -1;

void resident_start(void) { page_map = files_open("/proc/thread-self/pagemap"); }

void resident_finish(void) {
  if (page_map >= 0)
    files_close(page_map);
}

void resident_visit_page(uintptr_t begin, uintptr_t end, range_visitor *visit) {
  if (pages_are_readable(round_down(begin, PAGE_BYTES)))
    return visit(begin, end);
  /* Reading through /proc ignores the page's protection. */
  const int memory = files_open("/proc/thread-self/mem");
  if (memory < 0)
    return;
  _Alignas(uintptr_t) char page[MAX_PAGE_BYTES];
  const uintptr_t copy = (uintptr_t)page + begin % PAGE_BYTES;
  if (SYSCALL(SYS_pread64, memory, copy, end - begin, begin) == (long)(end - begin))
    visit(copy, copy + end - begin);
  files_close(memory);
}

static void visit_part(uintptr_t page, uintptr_t begin, uintptr_t end, range_visitor *visit) {
  resident_visit_page(max_size(page, begin), min_size(page + PAGE_BYTES, end), visit);
}

/* Visits pages by PAGEMAP_SCAN, which skips an untouched gigabyte in one step. Returns the page at
 * which it had to stop. */
static uintptr_t visit_by_scan(uintptr_t begin, uintptr_t end, range_visitor *visit) {
  struct scan_region regions[256];
  struct scan_request request = {.size = sizeof request,
                                 .begin = round_down(begin, PAGE_BYTES),
                                 .end = round_up(end, PAGE_BYTES),
                                 .regions = (uintptr_t)regions,
                                 .capacity = COUNT_OF(regions),
                                 .inverted = SCAN_IS_ZERO_PAGE,
                                 .all_of = SCAN_IS_ZERO_PAGE,
                                 .any_of = SCAN_IS_PRESENT | SCAN_IS_SWAPPED};
  for (long count;
       request.begin < end && (count = SYSCALL(SYS_ioctl, page_map, SCAN_PAGES, &request)) >= 0;
       request.begin = request.walk_end)
    for (long i = 0; i < count; i++)
      for (uintptr_t page = regions[i].begin; page < regions[i].end; page += PAGE_BYTES)
        visit_part(page, begin, end, visit);
  return request.begin;
}

static size_t pages_between(uintptr_t page, uintptr_t end) {
  return (end - page + PAGE_BYTES - 1) / PAGE_BYTES;
}

/* Where the scan is not supported, this reads pagemap's entry for each page. If that fails too, it
 * visits every readable page. */
void resident_for_each(uintptr_t begin, uintptr_t end, range_visitor *visit) {
  uint64_t entries[4096];
  for (uintptr_t page = visit_by_scan(begin, end, visit); page < end;) {
    const size_t count = min_size(COUNT_OF(entries), pages_between(page, end));
    const long bytes = (long)(count * sizeof entries[0]);
    const bool is_known = SYSCALL(SYS_pread64, page_map, entries, bytes,
                                  page / PAGE_BYTES * sizeof entries[0]) == bytes;
    for (size_t i = 0; i < count; i++, page += PAGE_BYTES)
      if (is_known ? entries[i] & (ENTRY_IS_PRESENT | ENTRY_IS_SWAPPED) : pages_are_readable(page))
        visit_part(page, begin, end, visit);
  }
}

void resident_for_each_shared(uintptr_t begin, uintptr_t end, range_visitor *visit) {
  uint8_t is_in_memory[4096];
  for (uintptr_t page = round_down(begin, PAGE_BYTES); page < end;) {
    const size_t count = min_size(COUNT_OF(is_in_memory), pages_between(page, end));
    const bool is_known = SYSCALL(SYS_mincore, page, count * PAGE_BYTES, is_in_memory) == 0;
    for (size_t i = 0; i < count; i++, page += PAGE_BYTES)
      if (!is_known || is_in_memory[i] & 1)
        visit_part(page, begin, end, visit);
  }
}

size_t resident_bytes(void) {
  TEXT_ON_STACK(sizes, 128);
  uint64_t pages;
  if (files_read("/proc/self/statm", &sizes))
    return 0;
  struct slice rest = text_slice(&sizes);
  slice_next(&rest, ' ');
  return slice_to_number(slice_next(&rest, ' '), 10, &pages) ? pages * PAGE_BYTES : 0;
}
