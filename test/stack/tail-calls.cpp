// An endless chain of tail calls uses no stack. A tail call to delete or free still shows its caller in reports.
// RUN: %vptrsan_cxx -g -O2 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -flto %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 -fvptrsan=objects %s -o %t && %t | FileCheck %s
#include "../support/cases.h"

constexpr long STEPS = 5000000;

struct Op {
  long (*run)(const Op *op, long sum, long left);
};
__attribute__((noinline)) long dispatch(const Op *op, long sum, long left) { return op->run(op, sum, left); }
long add(const Op *op, long sum, long left) { return dispatch(op + 1, sum + 1, left); }
long repeat(const Op *op, long sum, long left) { return left ? op[-1].run(op - 1, sum, left - 1) : sum; }
Op code[] = {{add}, {repeat}};

VALID(threaded_interpreter) { REQUIRE(dispatch(code, 0, STEPS) == STEPS + 1); }

__attribute__((noinline)) void split(long number, long *digits) { digits[0] = number % ten, digits[1] = 1; }
long with_local(const Op *op, long sum, long left) {
  if (left < 0) return sum;
  long digits[2];
  split(left, digits);
  return op[1].run(op + 1, sum + digits[1], left);
}
Op code_with_local[] = {{with_local}, {repeat}};

VALID(handler_with_a_local) { REQUIRE(dispatch(code_with_local, 0, STEPS) == STEPS + 1); }

bool is_odd(long number);
__attribute__((noinline)) bool is_even(long number) { return number ? is_odd(number - 1) : true; }
__attribute__((noinline)) bool is_odd(long number) { return number ? is_even(number - 1) : false; }

VALID(mutual_recursion) { REQUIRE(is_even(STEPS * ten)); }

struct Job {
  virtual ~Job() = default;
};
__attribute__((noinline)) void on_done(void *job) { delete static_cast<Job *>(job); }
__attribute__((noinline)) void finish(void *job) { on_done(job); }
void (*volatile callback)(void *) = on_done;

CASE(frames_stay) {
  finish(kept = new Job);
  if (wrong) callback(kept);
}
// CHECK-LABEL: case frames_stay:
// CHECK: The object was destroyed
// CHECK: in on_done(void*)
// CHECK-NEXT: in frames_stay(int)

__attribute__((noinline)) void close_connection(void *connection) { free(connection); }

CASE(through_a_deleter) {
  callback = close_connection;
  callback(kept = malloc(ten));
  if (wrong) free(kept);
}
// CHECK-LABEL: case through_a_deleter:
// CHECK: freed by
// CHECK-NEXT: #0 {{.*}} in close_connection(void*)
