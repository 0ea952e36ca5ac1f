/* entry/linux/thread_life.c: gives a thread its signal stack, and cleans up when the thread ends.
 */
#include "entry/linux/thread_life.h"
#include "base/options.h"
#include "check/variables.h"
#include "heap/heap.h"
#include "leak/leak_check.h"
#include "os/linux/syscall.h"
#include "os/snapshot.h"
#include "stack/fake_stack.h"
#include "stack/seals.h"
#include <pthread.h>
#include <signal.h>

/* glibc keeps a finished thread's stack for the next thread, and discards the contents of all but
 * this much. */
#define KEPT_STACK (16 * KB)

static pthread_key_t cleanup_key;
static bool has_key;
static bool is_exiting;

/* glibc runs the functions that are registered with this one before all other exit handlers. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *module);

void thread_life_arrange_cleanup(void) {
  snapshot_keep_listening(); /* libc starts some threads without calling pthread_create. */
  if (has_key)
    pthread_setspecific(cleanup_key, &cleanup_key);
}

/* Gives the thread a signal stack, unless it has one. Without it, the handler could not report a
 * stack overflow. */
static void give_signal_stack(void) {
  stack_t current = {0};
  if (options.handle_segv && SYSCALL(SYS_sigaltstack, NULL, &current) == 0 &&
      current.ss_flags & SS_DISABLE && fake_stack_for_signals())
    SYSCALL(SYS_sigaltstack,
            (&(stack_t){.ss_sp = (void *)fake_stack.slot, .ss_size = FAKE_STACK_RING_BYTES}), NULL);
}

static void take_signal_stack(void) {
  stack_t current = {0};
  if (fake_stack.slot && SYSCALL(SYS_sigaltstack, NULL, &current) == 0 &&
      (uintptr_t)current.ss_sp == fake_stack.slot)
    SYSCALL(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

/* Zeroes the part of the stack that glibc will keep, because pointers left there would hide leaks.
 * Only glibc knows where the stack ends. */
static NOINLINE void wipe_dead_stack(void) {
  pthread_attr_t attributes;
  void *low;
  size_t size;
  if (!options.detect_leaks || !threads_number() || pthread_getattr_np(pthread_self(), &attributes))
    return;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  const uintptr_t end = (uintptr_t)__builtin_frame_address(0) - 512;
  const uintptr_t begin =
      max_size((uintptr_t)low, round_down(end, PAGE_BYTES) - KEPT_STACK - PAGE_BYTES);
  if (is_within(end, begin, (uintptr_t)low + size - begin))
    bytes_fill((void *)begin, 0, end - begin);
}

/* A detached thread that ends during exit could as well have still been running at the leak check.
 * Exit handlers may also have deleted the keys whose destructors would free its data, as Qt's do.
 * So the blocks that its thread-local variables and keys point to are no leaks. glibc keeps both at
 * the top of the stack. */
static NOINLINE void exempt_thread_data(void) {
  pthread_attr_t attributes;
  void *low;
  size_t size;
  int state;
  if (!options.detect_leaks || pthread_getattr_np(pthread_self(), &attributes))
    return;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_getdetachstate(&attributes, &state);
  pthread_attr_destroy(&attributes);
  for (uintptr_t at = (uintptr_t)__builtin_frame_address(0);
       state == PTHREAD_CREATE_DETACHED && is_within(at, (uintptr_t)low, size); at += sizeof at)
    leak_check_set_ignored(word_at(at), true);
}

static void note_exit(void *unused) {
  (void)unused;
  __atomic_store_n(&is_exiting, true, __ATOMIC_RELAXED);
}

/* The destructor of `cleanup_key`. The first time, it sets the key again, so that the real work
 * comes after the destructors of the program's own keys. */
static void clean_up(void *round) {
  if (round == &cleanup_key) {
    pthread_setspecific(cleanup_key, &has_key);
    if (__atomic_load_n(&is_exiting, __ATOMIC_RELAXED))
      exempt_thread_data();
    return;
  }
  seals_abandon(); /* pthread_exit and cancellation leave frames without a return. */
  wipe_dead_stack();
  variables_end_thread();
  threads_end();
  take_signal_stack();
  fake_stack_end();
  cache_retire();
}

void thread_life_begin_main(void) {
  has_key = pthread_key_create(&cleanup_key, clean_up) == 0;
  give_signal_stack();
}

/* The registration allocates, so a program without threads is spared it. */
void thread_life_before_create(void) {
  if (threads_never_started())
    __cxa_thread_atexit_impl(note_exit, NULL, &is_exiting);
}

void thread_life_begin(void) {
  thread_life_arrange_cleanup();
  give_signal_stack();
  variables_begin_thread();
}
