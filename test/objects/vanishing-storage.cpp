// The runtime does not write the tombstone vptr to storage that the program has taken away.
// RUN: %vptrsan_cxx -O0 %s -o %t && %t
// RUN: %vptrsan_cxx -O2 %s -o %t && %t
#include "../support/cases.h"
#include <csignal>
#include <new>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>

constexpr size_t PAGE = 4096;

struct Region {
  explicit Region(int (*give_up)(void *)) : give_up(give_up) {}
  virtual ~Region() { REQUIRE(give_up(this) == 0); }
  int (*give_up)(void *);
};

static void live_and_die(void *storage, int (*give_up)(void *)) {
  kept = new (storage) Region(give_up);
  static_cast<Region *>(kept)->~Region();
}

static void *page() { return mmap(nullptr, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

VALID(unmapped) {
  live_and_die(page(), [](void *self) { return munmap(self, PAGE); });
}

VALID(sealed) {
  live_and_die(page(), [](void *self) { return mprotect(self, PAGE, PROT_NONE); });
}

// The runtime tries the write if it would survive a fault, and otherwise asks the kernel.
static void die_and_then_vanish(void (*between)()) {
  void *storage = page();
  live_and_die(storage, [](void *) { return 0; });
  between();
  live_and_die(storage, [](void *self) { return static_cast<int>(syscall(SYS_munmap, self, PAGE)); });
}

VALID(unmapped_unseen_with_a_handler) {
  die_and_then_vanish([] { std::signal(SIGSEGV, [](int) { _exit(3); }); });
}

VALID(unmapped_unseen_with_signals_blocked) {
  die_and_then_vanish([] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
  });
}

VALID(file_cut_short) {
  static const int file = memfd_create("pool", 0);
  REQUIRE(ftruncate(file, PAGE) == 0);
  live_and_die(mmap(nullptr, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), [](void *) { return ftruncate(file, 0); });
}

CASE(storage_stays) {
  live_and_die(page(), [](void *) { return 0; });
  if (wrong) static_cast<Region *>(kept)->~Region();
}

VALID(detached) {
  const int segment = shmget(IPC_PRIVATE, PAGE, 0600);
  void *storage = shmat(segment, nullptr, 0);
  REQUIRE(shmctl(segment, IPC_RMID, nullptr) == 0);
  live_and_die(storage, [](void *self) { return shmdt(self); });
}

VALID(freed_read_only) {
  kept = new (aligned_alloc(PAGE, 256 * PAGE)) Region(nullptr);
  REQUIRE(mprotect(kept, 256 * PAGE, PROT_READ) == 0);
  free(kept);
}

// The destructor of a holder does not end an object that lives in one of the holder's byte arrays.
struct Guest {
  virtual int number() { return 7; }
};
struct Holder {
  virtual ~Holder() {}
  Guest member;
  alignas(Guest) unsigned char bytes[sizeof(Guest)];
};

CASE(object_outlives_the_holder_of_its_bytes) {
  alignas(Holder) static unsigned char arena[sizeof(Holder)];
  Holder *holder = new (arena) Holder;
  Guest *volatile guests[] = {new (holder->bytes) Guest, &holder->member};
  holder->~Holder();
  REQUIRE(guests[wrong]->number() == 7);
}
