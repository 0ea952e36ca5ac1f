/* os/linux/pages.c: reserves, protects and releases pages of memory. */
#include "os/pages.h"
#include "os/files.h"
#include "os/linux/advice.h"
#include "os/linux/placement.h"
#include "os/linux/syscall.h"
#include "os/output_die.h"
#include <errno.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

enum { MAX_RESERVATIONS = 1024, LAZY = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

/* The ranges that the leak check skips. An entry is free while its `begin` is 0. If the table is
 * full, a new reservation is merely scanned for pointers. */
static struct reservation {
  uintptr_t begin, end;
} reservations[MAX_RESERVATIONS];

static uintptr_t load(const uintptr_t *field) { return __atomic_load_n(field, __ATOMIC_RELAXED); }

static void remember(uintptr_t begin, size_t size) {
  for (struct reservation *entry = reservations; entry < reservations + MAX_RESERVATIONS; entry++) {
    uintptr_t none = 0;
    if (!load(&entry->begin) && __atomic_compare_exchange_n(&entry->begin, &none, begin, false,
                                                            __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
      __atomic_store_n(&entry->end, begin + round_up(size, PAGE_BYTES), __ATOMIC_RELAXED);
      return;
    }
  }
}

static bool advise(uintptr_t address, size_t size, int advice) {
  return SYSCALL(SYS_madvise, address, size, advice) == 0;
}

/* A core dump of these terabytes would take hours, and huge pages would bloat sparse tables. */
static void mark_as_sparse(uintptr_t address, size_t size) {
  advise(address, size, MADV_DONTDUMP);
  advise(address, size, MADV_NOHUGEPAGE);
}

static bool is_in_address_space(uintptr_t address) {
  const long got =
      SYSCALL(SYS_mmap, address, PAGE_BYTES, PROT_NONE, LAZY | MAP_FIXED_NOREPLACE, -1, 0);
  if (got > 0)
    SYSCALL(SYS_munmap, got, PAGE_BYTES);
  return got == (long)address || got == -EEXIST;
}

uintptr_t pages_address_limit(void) {
  enum { LEAST_BITS = 47 };
  /* The main thread's stack is at the top, so the system is seldom asked. */
  for (int bits = CPU_ADDRESS_BITS; bits >= LEAST_BITS; bits--)
    if ((uintptr_t)THIS_FRAME() >> (bits - 1) || is_in_address_space((uintptr_t)3 << (bits - 2)))
      return (uintptr_t)1 << bits;
  output_die("this kernel gives a process fewer than %d bits of address space, and the runtime "
             "needs that many "
             "for its heap and its shadow memory. Use a kernel that is built with "
             "CONFIG_ARM64_VA_BITS=48.",
             LEAST_BITS);
}

static uintptr_t map(uintptr_t address, size_t size, const char *purpose) {
  const long got = SYSCALL(SYS_mmap, address, size, PROT_READ | PROT_WRITE,
                           LAZY | (address ? MAP_FIXED_NOREPLACE : 0), -1, 0);
  if (got == -EEXIST)
    placement_retry_if_random(address, size);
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
  mark_as_sparse((uintptr_t)got, size);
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
  for (struct reservation *entry = reservations; entry < reservations + MAX_RESERVATIONS; entry++)
    if (load(&entry->begin) == (uintptr_t)pages) {
      __atomic_store_n(&entry->end, 0, __ATOMIC_RELAXED);
      /* This pairs with the exchange in remember. */
      __atomic_store_n(&entry->begin, 0, __ATOMIC_RELEASE);
    }
  SYSCALL(SYS_munmap, pages, size);
}

bool pages_next_reserved(uintptr_t address, uintptr_t *begin, uintptr_t *end) {
  *begin = *end = UINTPTR_MAX;
  for (const struct reservation *entry = reservations; entry < reservations + MAX_RESERVATIONS;
       entry++) {
    const uintptr_t entry_begin = load(&entry->begin), entry_end = load(&entry->end);
    if (entry_end > address && entry_begin < *begin) {
      *begin = entry_begin;
      *end = entry_end;
    }
  }
  return *end != UINTPTR_MAX;
}

void *pages_map(size_t size) {
  const long got =
      SYSCALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return got < 0 ? NULL : (void *)got;
}

bool pages_block(uintptr_t address, size_t size) {
  return SYSCALL(SYS_mmap, address, size, PROT_NONE, LAZY | MAP_FIXED_NOREPLACE, -1, 0) ==
         (long)address;
}

void pages_unmap(void *pages, size_t size) { SYSCALL(SYS_munmap, pages, size); }

bool pages_commit(uintptr_t address, size_t size) {
  return SYSCALL(SYS_mprotect, address, size, PROT_READ | PROT_WRITE) == 0;
}

void pages_protect(uintptr_t address, size_t size) {
  SYSCALL(SYS_mprotect, address, size, PROT_NONE);
}

void pages_decommit(uintptr_t address, size_t size) {
  if (advise(address, size, MADV_DONTNEED))
    return;
  SYSCALL(SYS_munlock, address, size);
  advise(address, size, MADV_DONTNEED);
}

/* A new mapping has no pages, and merges with its neighbours whatever mremap and mprotect did. */
void pages_reset(uintptr_t address, size_t size, enum page_access access) {
  const int protection = access == PAGES_READ_WRITE ? PROT_READ | PROT_WRITE : PROT_NONE;
  if (SYSCALL(SYS_mmap, address, size, protection, LAZY | MAP_FIXED, -1, 0) < 0)
    pages_clear(address, size);
  mark_as_sparse(address, size);
}

/* The source stays mapped, so that no other mapping can take its place. */
bool pages_move(uintptr_t to, uintptr_t from, size_t size) {
  if (SYSCALL(SYS_mremap, from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) ==
      (long)to)
    return true;
  /* Linux 6.1 refuses a source that spans two mappings, but only after unmapping the target. */
  pages_reset(to, size, PAGES_READ_WRITE);
  return false;
}

void pages_populate(uintptr_t address, size_t size) {
  advise(address, size, ADVICE_POPULATE_WRITE);
}

bool pages_mark_guard(uintptr_t address, size_t size) {
  return advise(address, size, ADVICE_GUARD_INSTALL);
}
bool pages_unmark_guard(uintptr_t address, size_t size) {
  return advise(address, size, ADVICE_GUARD_REMOVE);
}

void pages_inherit_on_fork(uintptr_t address, size_t size) {
  advise(address, size, MADV_DOFORK);
  advise(address, size, MADV_KEEPONFORK);
}

size_t pages_max_mappings(void) {
  enum { DEFAULT_LIMIT = 65530 };
  TEXT_ON_STACK(text, 32);
  uint64_t limit;
  if (files_read("/proc/sys/vm/max_map_count", &text) ||
      !slice_to_number(slice_trim(text_slice(&text)), 10, &limit))
    return DEFAULT_LIMIT;
  return limit;
}

size_t pages_machine_bytes(void) {
  struct sysinfo machine = {0};
  return SYSCALL(SYS_sysinfo, &machine) == 0
             ? (machine.totalram + machine.totalswap) * machine.mem_unit
             : 0;
}

void pages_clear(uintptr_t address, size_t size) {
  const uintptr_t end = address + size;
  const uintptr_t first = round_up(address, PAGE_BYTES), last = round_down(end, PAGE_BYTES);
  if (first >= last || (SYSCALL(SYS_madvise, first, last - first, MADV_DONTNEED) != 0 &&
                        SYSCALL(SYS_madvise, first, last - first, ADVICE_DONTNEED_LOCKED) != 0)) {
    bytes_fill((void *)address, 0, size);
    return;
  }
  bytes_fill((void *)address, 0, first - address);
  bytes_fill((void *)last, 0, end - last);
}

void pages_prefer_huge(uintptr_t address, size_t size) {
  SYSCALL(SYS_madvise, address, size, MADV_HUGEPAGE);
}

/* rt_sigprocmask reads its signal set before it looks at its action. The action here is invalid, so
 * the call changes nothing, and its error shows whether the read succeeded. */
bool pages_are_readable(uintptr_t address) {
  return address && SYSCALL(SYS_rt_sigprocmask, -1, address, 0, sizeof(uint64_t)) == -EINVAL;
}
