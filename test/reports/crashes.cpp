// A plain crash gets a report, and then still ends the process by its signal.
// RUN: %vptrsan_cxx -g %s -o %t -pthread
// DEFINE: %{check} = 2>&1 | FileCheck %s --check-prefix
#include <csignal>
#include <cstdint>
#include <cstring>
#include <pthread.h>
#include <sys/mman.h>

// RUN: %status 139 %t null %{check}=NULL
static void null() { *reinterpret_cast<volatile int *>(16) = 1; }
// NULL: ERROR: VptrSanitizer: SEGV on unknown address 0x000000000010
// NULL: Write through a null pointer.
// NULL-NEXT: #0 {{.*}} null() {{.*}}.cpp:[[@LINE-3]]

// RUN: %status 139 %t wild %{check}=WILD
static void wild() { *reinterpret_cast<volatile int *>(0x4141414141414140) = 1; }
// WILD: Access through a wild pointer
// WILD-NEXT: #0 {{.*}} wild() {{.*}}.cpp:[[@LINE-2]]

// RUN: %status 139 %t jump %{check}=JUMP
static void (*volatile nowhere)();
static void jump() { nowhere(); }
// JUMP: Call or jump to an address that holds no code.
// JUMP-NEXT: #0 {{.*}} jump() {{.*}}.cpp:[[@LINE-2]]
// JUMP-NEXT: #1 {{.*}} main

// RUN: %status 136 %t divide %{check}=DIVIDE
static volatile int zero;
static void divide() { zero = 7 / zero; }
// DIVIDE: SUMMARY: VptrSanitizer: FPE {{.*}}.cpp:[[@LINE-1]]

// RUN: %status 132 %t trap %{check}=TRAP
static void trap() { __builtin_trap(); }
// TRAP: SUMMARY: VptrSanitizer: ILL {{.*}}.cpp:[[@LINE-1]]

// RUN: %status 135 %t bus %{check}=BUS
static void bus() { zero = *static_cast<int *>(mmap(nullptr, 4, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0)); }
// BUS: SUMMARY: VptrSanitizer: BUS {{.*}}.cpp:[[@LINE-1]]

// RUN: %status 139 prlimit --stack=1000000 %t recurse %{check}=STACK -DTHREAD=T0
// RUN: %status 139 prlimit --stack=1000000 %t thread %{check}=STACK -DTHREAD=T1
static void recurse() { zero ? void() : recurse(); }
// STACK: ERROR: VptrSanitizer: stack-overflow
// STACK-NEXT: In thread [[THREAD]]
// STACK: #100 {{.*}} recurse() {{.*}}.cpp:[[@LINE-3]]
// STACK: SUMMARY: VptrSanitizer: stack-overflow {{.*}}.cpp:[[@LINE-4]]
static void thread() {
  pthread_t worker;
  pthread_create(&worker, nullptr, [](void *unused) { return recurse(), unused; }, nullptr);
  pthread_join(worker, nullptr);
}

// The unwinder itself faults on this stack, inside the handler of the first fault.
// RUN: %status 139 %t smash %{check}=SMASH
static void smash() { asm volatile("mov $8, %rbp; movl $1, (%rbp)"); }
// SMASH: Write through a null pointer.
// SMASH: SUMMARY: VptrSanitizer: SEGV {{.*}}.cpp:[[@LINE-2]]

// RUN: %status 1 %t pure %{check}=PURE
struct Shape {
  Shape() { prepare(); }
  void prepare() { draw(); }
  virtual void draw() = 0;
};
// PURE: ERROR: VptrSanitizer: pure-virtual-call
// PURE: Its class is now Shape.
// PURE-NEXT: #0 {{.*}} Shape::prepare() {{.*}}.cpp:[[@LINE-5]]
static void pure() {
  struct Circle : Shape {
    void draw() override {}
  } circle;
}

// A signal that was sent is no fault, and handle_segv=0 leaves even a fault alone.
// RUN: %status 139 %t sent 2>&1 | not grep Sanitizer
// RUN: %status 139 env VPTRSAN_OPTIONS=handle_segv=0 %t null 2>&1 | not grep Sanitizer
static void sent() { std::raise(SIGSEGV); }

int main(int, char **arguments) {
#define CASE(name) \
  if (std::strcmp(arguments[1], #name) == 0) name()
  CASE(null);
  CASE(wild);
  CASE(jump);
  CASE(divide);
  CASE(trap);
  CASE(bus);
  CASE(recurse);
  CASE(thread);
  CASE(smash);
  CASE(pure);
  CASE(sent);
}
