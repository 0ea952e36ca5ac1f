/* entry/linux/thread.c: threads start and end. */
#include "base/options.h"
#include "entry/linux/entries.h"
#include "entry/linux/heap_library.h"
#include "entry/linux/intercept.h"
#include "heap/heap.h"
#include "os/linux/syscall.h"
#include "stack/fake_stack.h"
#include "stack/frames.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>

/* glibc gives back all of a finished thread's stack but this much, and keeps it for the next. */
#define KEPT_STACK (16 * KB)

static pthread_key_t cleanup_key;
static bool has_key;

void thread_arrange_cleanup(void) {
  if (has_key)
    pthread_setspecific(cleanup_key, &cleanup_key);
}

/* Without a stack of its own, the handler could not report a stack overflow. */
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

/* Pointers left in a dead stack would hide leaks. Only glibc knows where the stack ends. */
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

/* It asks to be called again, so as to come after the program's own keys' destructors. */
static void clean_up(void *round) {
  if (round == &cleanup_key) {
    pthread_setspecific(cleanup_key, &has_key);
    return;
  }
  frames_abandon(); /* pthread_exit and cancellation leave frames without a return. */
  wipe_dead_stack();
  threads_end();
  take_signal_stack();
  fake_stack_end();
  cache_retire();
}

void thread_start_main(void) {
  has_key = pthread_key_create(&cleanup_key, clean_up) == 0;
  give_signal_stack();
}

struct start {
  void *(*routine)(void *);
  void *argument;
  uint32_t number;
};

static void *run_thread(void *context) {
  const struct start start = *(struct start *)context;
  threads_begin(start.number);
  threads_note_first_frame(THIS_FRAME());
  struct block block;
  heap_find((uintptr_t)context, &block);
  heap_free(&block, 0);
  thread_arrange_cleanup();
  give_signal_stack();
  TAIL_CALL start.routine(start.argument);
}

INTERCEPT(int, pthread_create,
          (pthread_t * thread, const pthread_attr_t *attributes, void *(*routine)(void *),
           void *argument)) {
  bool is_zeroed = false;
  heap_library_ensure_started();
  struct start *start =
      heap_allocate(sizeof *start, 0, FAMILY_MALLOC | STATE_IGNORED, 0, &is_zeroed);
  if (!start)
    return EAGAIN;
  *start = (struct start){routine, argument,
                          threads_announce(depot_capture(THIS_FRAME(), EVENT_OTHER, 0))};
  const int error = REAL(pthread_create)(thread, attributes, run_thread, start);
  struct block block;
  if (error && heap_find((uintptr_t)start, &block))
    heap_free(&block, 0);
  return error;
}
