/* entry/linux/inspect_requests.c: answers `vptrsan inspect` from a copy of the process, so that the
 * program pauses only for a fork. */
#include "entry/linux/inspect_requests.h"
#include "arch/stack_switch.h"
#include "entry/linux/core_library.h"
#include "heap/lock.h"
#include "leak/leak_check.h"
#include "os/clock.h"
#include "os/process.h"
#include "os/resident.h"
#include "os/signals.h"
#include "os/snapshot.h"
#include "os/stop_threads.h"
#include "stats/inspection.h"
#include "trace/plugins.h"

struct request {
  uint32_t token;
  long began;
  struct inspection facts;
};

/* The other threads are gone in the copy, along with whatever locks they held. */
static void answer(struct request *request) {
  request->facts.pause_ns = clock_now_ns() - request->began;
  signals_disable_stack();
  core_after_fork();
  lock_release(&heap_lock); /* This copy of the process only reads the heap. */
  plugins_borrow_files(request->facts.pid);
  snapshot_answer(request->token, inspection_describe(&request->facts));
}

static void copy_process(void *context) {
  struct request *request = context;
  request->facts.pid = process_id();
  request->facts.resident_bytes = resident_bytes();
  request->began = clock_now_ns();
  if (stop_threads(request->facts.frame))
    return;
  if (snapshot_fork(request->token))
    answer(request);
  stop_threads_resume();
}

/* While a leak check runs, a request is dropped, and the tool asks again. */
static void on_request(uint32_t token) {
  if (!leak_check_try_lock())
    return;
  stack_switch(&(struct request){.token = token, .facts.frame = THIS_FRAME()}, copy_process,
               leak_stack_top());
  leak_check_unlock();
}

void inspect_requests_start(void) { snapshot_start(on_request); }
