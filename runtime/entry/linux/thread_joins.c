/* entry/linux/thread_joins.c: reports the join of a thread that is detached or already joined. */
#include "entry/linux/thread_joins.h"
#include "entry/linux/libc/checked.h"

enum { TABLE_BITS = 12 };
enum state { UNKNOWN, JOINABLE, DETACHED, JOINED };

/* glibc gives a handle to the next thread as soon as it is free. So each entry has the thread's
 * number, and a late change for an earlier thread fails. Of two handles that collide, one is
 * forgotten. */
struct __attribute__((aligned(8))) entry {
  uint64_t state : 2;
  uint64_t number : 27;
  uint64_t handle : 35; /* The bits that the entry's position does not give. */
};
static struct entry table[1 << TABLE_BITS];
static bool has_unseen_threads;

static uint64_t rest_of(pthread_t thread) { return thread >> TABLE_BITS; }

/* A descriptor lies at the same offset in each stack, so the low bits alone would collide. */
static struct entry *entry_of(pthread_t thread) {
  return &table[(thread ^ rest_of(thread) * HASH_MULTIPLIER >> (64 - TABLE_BITS)) %
                COUNT_OF(table)];
}

static struct entry look_up(pthread_t thread) {
  struct entry entry;
  __atomic_load(entry_of(thread), &entry, __ATOMIC_ACQUIRE);
  return entry.handle == rest_of(thread) ? entry : (struct entry){.state = UNKNOWN};
}

void thread_joins_add(pthread_t thread, uint32_t number, bool is_detached) {
  struct entry next = {is_detached ? DETACHED : JOINABLE, number, rest_of(thread)};
  __atomic_store(entry_of(thread), &next, __ATOMIC_RELEASE);
}

static void change(pthread_t thread, struct entry before, enum state state) {
  struct entry next = {state, before.number, before.handle};
  if (before.state == JOINABLE)
    __atomic_compare_exchange(entry_of(thread), &before, &next, false, __ATOMIC_RELEASE,
                              __ATOMIC_RELAXED);
}

static struct entry check_joinable(pthread_t thread, struct caller caller) {
  const struct entry entry = look_up(thread);
  const bool is_detached = entry.state == DETACHED;
  if (entry.state > JOINABLE && options.detect_invalid_join &&
      !__atomic_load_n(&has_unseen_threads, __ATOMIC_ACQUIRE))
    access_report(&(struct fault){
        .kind = KIND_BAD_ARGUMENT,
        .asan_kind = is_detached ? "Joining detached thread" : "Joining already joined thread",
        .sentence = is_detached ? "Join of a thread that is detached."
                                : "Join of a thread that was already joined.",
        .address = thread,
        .function = caller.function,
        .frame = caller.frame});
  return entry;
}

#define JOINING(name, parameters, arguments)                                                       \
  INTERCEPT(int, name, parameters) {                                                               \
    const struct caller caller = CALLER(#name);                                                    \
    const struct entry before = check_joinable(thread, caller);                                    \
    int result = REAL(name) arguments;                                                             \
    if (!result)                                                                                   \
      change(thread, before, JOINED);                                                              \
    WRITES(to, !result && to);                                                                     \
    return result;                                                                                 \
  }
JOINING(pthread_join, (pthread_t thread, void **to), (thread, to))
JOINING(pthread_tryjoin_np, (pthread_t thread, void **to), (thread, to))
JOINING(pthread_timedjoin_np, (pthread_t thread, void **to, const void *until), (thread, to, until))

INTERCEPT(int, pthread_detach, (pthread_t thread)) {
  const struct entry before = look_up(thread);
  const int result = REAL(pthread_detach)(thread);
  if (!result)
    change(thread, before, DETACHED);
  return result;
}

/* This function does not go through pthread_create, but may get a handle that was another thread's.
 */
INTERCEPT(int, thrd_create, (pthread_t * thread, void *routine, void *argument)) {
  __atomic_store_n(&has_unseen_threads, true, __ATOMIC_RELEASE);
  return REAL(thrd_create)(thread, routine, argument);
}
