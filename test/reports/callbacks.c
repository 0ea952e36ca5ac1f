// A program's own crash handling learns of a report through <sanitizer/asan_interface.h>.
// RUN: %vptrsan_cc -g %s -o %t && not %t 2>/dev/null | FileCheck %s
// RUN: %vptrsan_cc -g -O2 %s -o %t && not %t 2>/dev/null | FileCheck %s
#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int *volatile block;
int table[4];

static void print_place(const char *label, void *pc) {
  char place[512];
  __sanitizer_symbolize_pc((char *)pc + 1, "%f:%l", place, sizeof place);
  dprintf(STDOUT_FILENO, "%s in %s\n", label, place);
}

static int is_located(void *address, const char *kind, const char *name, void *begin, size_t size) {
  char found_name[16];
  void *found_begin;
  size_t found_size;
  const char *found = __asan_locate_address(address, found_name, sizeof found_name, &found_begin, &found_size);
  return !strcmp(found, kind) && !strcmp(found_name, name) && found_begin == begin && found_size == size;
}

static void on_report(const char *text) {
  assert(__asan_report_present() && __asan_get_report_address() == block + 1);
  dprintf(STDOUT_FILENO, "%s%s: type %d, size %zu\n", text, __asan_get_report_description(), __asan_get_report_access_type(), __asan_get_report_access_size());
}

static void on_death(void) { dprintf(STDOUT_FILENO, "dying at %p\n", __asan_get_report_pc()); }

int main(void) {
  void *frames[2];
  int thread = -1;
  __asan_set_error_report_callback(on_report);
  __asan_set_death_callback(on_death);
  block = malloc(8);
  // CHECK: allocated in main:[[@LINE-1]]
  assert(!__asan_report_present() && !__asan_get_free_stack((void *)block, frames, 2, &thread));
  assert(!__asan_get_alloc_stack(frames, frames, 2, &thread) && thread == -1);
  assert(is_located((void *)(block + 1), "heap", "", (void *)block, 8));
  assert(is_located(frames + 1, "stack", "frames", frames, sizeof frames));
  assert(is_located(table + 2, "global", "table", table, sizeof table));
  assert(is_located(NULL, "heap-invalid", "", NULL, 0));
  free((void *)block);
  // CHECK: freed in main:[[@LINE-1]]
  assert(__asan_get_alloc_stack((void *)(block + 1), frames, 1, &thread) == 1 && thread == 0);
  print_place("allocated", frames[0]);
  assert(__asan_get_free_stack((void *)block, frames, 1, NULL) == 1);
  print_place("freed", frames[0]);
  block[1] = 0;
  // CHECK:      ERROR: VptrSanitizer: heap-use-after-free on address {{.*}} at pc 0x{{0*}}[[PC:[0-9a-f]+]]
  // CHECK:      previously allocated
  // CHECK:      SUMMARY: {{.*}}callbacks.c:[[@LINE-3]]
  // CHECK-NEXT: heap-use-after-free: type 1, size 4
  // CHECK-NEXT: dying at 0x[[PC]]
}
