/* os/linux/threads.c: keeps each thread's number, name and stack bounds. */
#include "os/threads.h"
#include "os/files.h"
#include "os/linux/syscall.h"
#include "os/pages.h"
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>

enum { REMEMBERED_THREADS = 4096, NAME_BYTES = 16 };
/* An address that is further than this below the known stack is on some other stack. */
#define MAX_STACK_STEP (16 * MB)

extern void *__libc_stack_end;

THREAD_LOCAL struct thread this_thread;
EXPORT extern THREAD_LOCAL uint64_t __vptrsan_thread_salt
    __attribute__((alias("__vptrsan_core_this_thread")));

static struct thread_info {
  uint32_t number, creation_trace;
  int id; /* The kernel's id for the thread, or 0 once it has ended. */
  char name[NAME_BYTES];
} known_threads[REMEMBERED_THREADS];
static uint32_t last_number;
/* How far a thread's first frame lies below its control block. It is the same on every thread. */
static size_t first_frame_depth;

static struct thread_info *info_of(uint32_t number) {
  struct thread_info *info = &known_threads[number % REMEMBERED_THREADS];
  return info->number == number ? info : NULL;
}

uint32_t threads_announce(uint32_t creation_trace) {
  const uint32_t number = __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED);
  known_threads[number % REMEMBERED_THREADS] =
      (struct thread_info){.number = number, .creation_trace = creation_trace};
  return number;
}

static void note_id(void) {
  struct thread_info *info = info_of(this_thread.number);
  if (info)
    info->id = (int)SYSCALL(SYS_gettid);
}

void threads_begin(uint32_t number) {
  this_thread.number = number;
  this_thread.salt = threads_salt(number);
  /* glibc puts a new thread's control block at the top of its stack. */
  const uintptr_t top = (uintptr_t)(number ? __builtin_thread_pointer() : __libc_stack_end);
  this_thread.stack_low = top;
  SIGNAL_FENCE();
  this_thread.stack_top = top;
  note_id();
}

uint32_t threads_number(void) {
  if (!this_thread.stack_top)
    threads_begin(SYSCALL(SYS_gettid) == SYSCALL(SYS_getpid) ? 0 : threads_announce(0));
  return this_thread.number;
}

void threads_end(void) {
  struct thread_info *info = info_of(threads_number());
  if (info) {
    SYSCALL(SYS_prctl, PR_GET_NAME, info->name);
    info->id = 0;
  }
}

void threads_after_fork(void) { note_id(); }

void threads_yield(void) { SYSCALL(SYS_sched_yield); }

/* The kernel gives the task folder one link for each thread, and two more. */
bool threads_others_exist(void) {
  struct stat tasks;
  return !threads_never_started() &&
         (SYSCALL(SYS_newfstatat, AT_FDCWD, "/proc/self/task", &tasks) != 0 || tasks.st_nlink > 3);
}

bool threads_stack_holds(uintptr_t address) {
  threads_number();
  struct thread *self = &this_thread;
  if (address >= self->stack_top || address < self->stack_floor ||
      address + MAX_STACK_STEP < self->stack_low)
    return false;
  while (address < self->stack_low) {
    const uintptr_t page = round_down(self->stack_low - 1, PAGE_BYTES);
    if (!pages_are_readable(page)) {
      self->stack_floor = self->stack_low;
      return false;
    }
    self->stack_low = page;
  }
  return true;
}

void threads_note_first_frame(const struct frame_record *frame) {
  __atomic_store_n(&first_frame_depth, this_thread.stack_top - (uintptr_t)frame, __ATOMIC_RELAXED);
}

struct stack_base threads_stack_base(void) {
  enum { MAIN_FIRST_FRAME_BYTES = 64 };
  const size_t depth = threads_number() ? __atomic_load_n(&first_frame_depth, __ATOMIC_RELAXED)
                                        : MAIN_FIRST_FRAME_BYTES;
  return (struct stack_base){this_thread.stack_top - depth, this_thread.stack_top};
}

/* Returns whether `name` is the default that a thread inherits, which is the start of the program's
 * name. */
static bool is_programs_name(struct slice name) {
  struct slice path = slice_of((const char *)getauxval(AT_EXECFN)),
               program = slice_last(&path, '/');
  program.size = min_size(program.size, NAME_BYTES - 1);
  return slice_equals(name, program);
}

void threads_describe(struct text *out, uint32_t number) {
  if (number == THREAD_UNKNOWN) {
    text_add(out, "T?");
    return;
  }
  text_add(out, "T%u", number);
  const struct thread_info *info = info_of(number);
  TEXT_ON_STACK(name, NAME_BYTES + 2);
  if (info && info->id) {
    TEXT_ON_STACK(path, 64);
    text_add(&path, "/proc/self/task/%d/comm", info->id);
    files_read(path.data, &name);
  } else if (info) {
    text_add(&name, "%s", info->name);
  }
  const struct slice trimmed = slice_trim(text_slice(&name));
  if (trimmed.size && !is_programs_name(trimmed))
    text_add(out, " \"%.*s\"", SLICE_ARGS(trimmed));
}

uint32_t threads_creation_trace(uint32_t number) {
  const struct thread_info *info = info_of(number);
  return info ? info->creation_trace : 0;
}
