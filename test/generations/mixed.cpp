// Files without the flag, and an installed library, neither cause reports nor switch the check off.
// RUN: rm -rf %t && mkdir -p %t/prefix/lib %t/prefix/include && cd %t
// RUN: %plain_cc -shared -fPIC %S/Inputs/queue.c -o prefix/lib/libqueue.so
// RUN: %vptrsan_cxx -g -c -O1 %S/Inputs/helpers.cpp -o helpers.o
// DEFINE: %{build} = %vptrsan_cxx -fvptrsan-check=recycled -g %s -Lprefix/lib -lqueue -Wl,-rpath,%t/prefix/lib -o mixed
// RUN: %{build} -O0 helpers.o && ./mixed | FileCheck %s
// RUN: %{build} -O2 helpers.o && ./mixed | FileCheck %s

// The program's own uninstrumented code could have renewed any pointer.
// RUN: %plain_cxx -c %S/Inputs/helpers.cpp -o helpers.o
// RUN: %{build} helpers.o && ./mixed stored | FileCheck %s --check-prefix=PLAIN
// PLAIN: a destroyed Job was used, but uninstrumented code may have

// RUN: not %vptrsan_cxx -fvptrsan-check=recycled -fvptrsan=objects -c %s 2>&1 | FileCheck %s --check-prefix=OBJECTS
// OBJECTS: -fvptrsan-check=recycled needs full mode
#include "../support/cases.h"
#include "Inputs/job.h"

extern "C" void queue_push(void *item);
extern "C" void queue_pop(void **item);

alignas(Job) static char slot[sizeof(Job)];
void *Job::operator new(std::size_t) { return slot; }
void Job::operator delete(void *) {}
Job *current;

static Job *replace_current() {
  current = new Job;
  delete current;
  return new Job;
}

CASE(still_caught) {
  Job *fresh = replace_current();
  unrelated();
  queue_push(fresh);
  (wrong ? current : fresh)->runs++;
}
// CHECK-LABEL: case still_caught:
// CHECK: The slot now holds another object

VALID(stored) {
  store(replace_current());
  current->runs++;
}

VALID(compared) {
  store_unless_equal(replace_current());
  current->runs++;
}

VALID(returned) {
  Job *fresh = replace_current();
  choose([] { return current; }, fresh)->runs++;
}

VALID(through_a_c_library) {
  queue_push(replace_current());
  queue_pop(reinterpret_cast<void **>(&current));
  current->runs++;
}
