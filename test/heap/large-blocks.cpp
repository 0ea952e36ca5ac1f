// The heap reuses a large block's pages for another block. Only their contents may carry over, not their settings.
// RUN: %vptrsan_cxx -O1 %s -o %t && %t
// RUN: env VPTRSAN_OPTIONS=quarantine_size_mb=0 %t advised
// RUN: env VPTRSAN_OPTIONS=guard=1 %t advised
#include "../support/cases.h"
#include <sys/mman.h>

constexpr size_t PAGE = 4096, MEGABYTE = 1 << 20;

static char *filled(size_t size, int byte) {
  return static_cast<char *>(kept = memset(aligned_alloc(PAGE, size), byte, size));
}

// After one move a block spans two mappings, which some kernels refuse to move.
VALID(growing) {
  char *block = filled(MEGABYTE, 1);
  for (size_t size = MEGABYTE; size < 64 * MEGABYTE; size *= 2) {
    block = static_cast<char *>(kept = realloc(block, 2 * size));
    REQUIRE(block[0] == 1 && block[size - 1] == 1);
    memset(block + size, 1, size);
  }
  free(block);
}

// It goes on until the advised pages have left the quarantine.
static void advise_and_reuse(size_t size, int rounds) {
  char *block = filled(size, 1);
  REQUIRE(madvise(block, size, MADV_WIPEONFORK) == 0);
  free(block);
  for (int i = 0; i < rounds; i++) {
    block = static_cast<char *>(aligned_alloc(PAGE, size));
    poke(block, PAGE);
    if (!fork()) peek(block, PAGE), _exit(sink);
    int status;
    wait(&status);
    REQUIRE(status == W_EXITCODE(1, 0));
    free(block);
  }
}

VALID(advised) {
  advise_and_reuse(50 * PAGE, 30);
  advise_and_reuse(MEGABYTE, 140);
}

VALID(mapped_over) {
  const int file = memfd_create("backing", 0);
  char *block = filled(MEGABYTE, 1), byte = 1;
  REQUIRE(ftruncate(file, PAGE) == 0);
  REQUIRE(mmap(block, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == block);
  free(block);
  free(filled(MEGABYTE, 7));
  REQUIRE(pread(file, &byte, 1, 0) == 1 && byte == 0);
}

VALID(protected_and_moved) {
  char *block = filled(8 * MEGABYTE, 1);
  REQUIRE(mprotect(block + MEGABYTE, PAGE, PROT_READ) == 0);
  block = static_cast<char *>(kept = realloc(block, 20 * MEGABYTE));
  poke(block, MEGABYTE);
  free(block);
}

VALID(locked_and_protected) {
  char *blocks[] = {filled(MEGABYTE, 1), filled(MEGABYTE, 1)};
  for (char *block : blocks) REQUIRE(mlock(block, PAGE) == 0 && mprotect(block, PAGE, PROT_READ) == 0);
  for (char *block : blocks) free(block);
  free(filled(MEGABYTE, 7));
}
