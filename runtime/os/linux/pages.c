/* os/linux/pages.c: the runtime's own memory. */
#include "os/pages.h"
#include "base/bytes.h"
#include "os/linux/syscall.h"
#include "os/output.h"
#include <errno.h>
#include <sys/mman.h>

enum { MAX_RESERVATIONS = 1024, LAZY = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

/* A row is free while its `begin` is 0. One that finds no row is merely scanned for leaks. */
static struct reservation {
  uintptr_t begin, end;
} reservations[MAX_RESERVATIONS];

static void remember(uintptr_t begin, size_t size) {
  for (struct reservation *vtable = reservations; vtable < reservations + MAX_RESERVATIONS;
       vtable++) {
    uintptr_t none = 0;
    if (!vtable->begin && __atomic_compare_exchange_n(&vtable->begin, &none, begin, false,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      vtable->end = begin + round_up(size, PAGE_BYTES);
      return;
    }
  }
}

static uintptr_t map(uintptr_t address, size_t size, const char *purpose) {
  const long got = SYSCALL(SYS_mmap, address, size, PROT_READ | PROT_WRITE,
                           LAZY | (address ? MAP_FIXED_NOREPLACE : 0), -1, 0);
  if (got == -EEXIST || (got > 0 && address && (uintptr_t)got != address))
    output_die("the addresses for %s, from 0x%zx, are taken. Is another sanitizer or Valgrind in "
               "this process? Beside one, build with -fvptrsan=objects through the wrappers. A "
               "program with over 2 GB of static data must be linked with -pie. A library that "
               "dlmopen loads would bring a second runtime: use dlopen.",
               purpose, address);
  if (got < 0)
    output_die(
        "cannot reserve %zu MB of address space for %s. It is not real memory: lift the limit "
        "with `ulimit -v unlimited` and `ulimit -d unlimited`, do not lower it with setrlimit, and "
        "do not set vm.overcommit_memory to 2.",
        round_up(size, MB) / MB, purpose);
  /* A core dump would take hours, and huge pages would bloat sparse tables. */
  SYSCALL(SYS_madvise, got, size, MADV_DONTDUMP);
  SYSCALL(SYS_madvise, got, size, MADV_NOHUGEPAGE);
  remember((uintptr_t)got, size);
  return (uintptr_t)got;
}

void *pages_reserve(size_t size, const char *purpose) { return (void *)map(0, size, purpose); }

void pages_reserve_at(uintptr_t address, size_t size, const char *purpose) {
  map(address, size, purpose);
}

KEEPS_REGISTERS void *pages_reserve_once(void **slot, size_t size, const char *purpose) {
  void *first = __atomic_load_n(slot, __ATOMIC_RELAXED);
  if (first)
    return first;
  void *mine = pages_reserve(size, purpose);
  if (__atomic_compare_exchange_n(slot, &first, mine, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    return mine;
  pages_unreserve(mine, size);
  return first;
}

void pages_unreserve(void *pages, size_t size) {
  for (struct reservation *vtable = reservations; vtable < reservations + MAX_RESERVATIONS;
       vtable++)
    if (vtable->begin == (uintptr_t)pages) {
      vtable->end = 0;
      __atomic_store_n(&vtable->begin, 0, __ATOMIC_RELEASE); /* Pairs with the claim in remember. */
    }
  SYSCALL(SYS_munmap, pages, size);
}

bool pages_next_reserved(uintptr_t address, uintptr_t *begin, uintptr_t *end) {
  *begin = *end = UINTPTR_MAX;
  for (const struct reservation *vtable = reservations; vtable < reservations + MAX_RESERVATIONS;
       vtable++)
    if (vtable->end > address && vtable->begin < *begin) {
      *begin = vtable->begin;
      *end = vtable->end;
    }
  return *end != UINTPTR_MAX;
}

void pages_clear(uintptr_t address, size_t size) {
  const uintptr_t end = address + size;
  const uintptr_t first = round_up(address, PAGE_BYTES), last = round_down(end, PAGE_BYTES);
  if (first >= last || (SYSCALL(SYS_madvise, first, last - first, MADV_DONTNEED) != 0 &&
                        SYSCALL(SYS_madvise, first, last - first, MADV_DONTNEED_LOCKED) != 0)) {
    bytes_fill((void *)address, 0, size);
    return;
  }
  bytes_fill((void *)address, 0, first - address);
  bytes_fill((void *)last, 0, end - last);
}

void pages_prefer_huge(uintptr_t address, size_t size) {
  SYSCALL(SYS_madvise, address, size, MADV_HUGEPAGE);
}

/* The kernel copies the signal set before it looks at the action, which is invalid here. */
bool pages_are_readable(uintptr_t address) {
  return address && SYSCALL(SYS_rt_sigprocmask, -1, address, 0, sizeof(uint64_t)) == -EINVAL;
}
