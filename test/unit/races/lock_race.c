/* The lock excludes other threads, orders their accesses, and wakes those that sleep on it. */
#include "os/lock.h"
#include "together.h"
#include <unistd.h>

enum {
  ROUNDS = 20000
};

static struct lock lock;
static size_t total;

static void count(size_t index) {
  for (size_t i = 0; i < ROUNDS; i++) {
    REQUIRE(lock_acquire(&lock));
    const size_t before = total;
    if (i % 1000 == index) usleep(500); /* The others go to sleep. */
    REQUIRE(!lock_acquire(&lock));
    total = before + 1;
    lock_release(&lock);
  }
}

TEST(no_increment_is_lost) {
  run_together(count);
  assert_int_equal(total, THREADS * ROUNDS);
  assert_null(lock.owner);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_increment_is_lost)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
