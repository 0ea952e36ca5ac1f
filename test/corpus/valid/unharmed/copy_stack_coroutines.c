// KIND: none
// Coroutines that take turns on the thread's own stack, by copying their frames out and in (greenlet's way).
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define RAW __attribute__((noinline, no_sanitize("address")))
static char *top, *low, saved[1 << 16];
static jmp_buf in_main, in_task;
static int result = -1;
RAW static void copy(volatile char *to, volatile char *from, size_t n) {
  while (n--) *to++ = *from++;
}
RAW static void save(void) {
  low = __builtin_frame_address(0);
  copy(saved, low, top - low);
}
RAW static void yield(void) {
  if (!_setjmp(in_task)) {
    save();
    _longjmp(in_main, 1);
  }
}
RAW static void restore(void) {
  copy(low, saved, top - low);
  _longjmp(in_task, 1);
}
RAW static void resume(void) {
  char *volatile pad = __builtin_alloca(1 << 17);
  restore();
}
__attribute__((noinline)) static void task(void) {
  char name[32];
  snprintf(name, sizeof name, "task %d", 1);
  yield();
  result = strcmp(name, "task 1");
  _longjmp(in_main, 2);
}
__attribute__((noinline)) static void other_work(int i) {
  char text[32];
  snprintf(text, sizeof text, "%d", i);
}
RAW int main(void) {
  top = (char *)__builtin_frame_address(0) - 16;
  switch (_setjmp(in_main)) {
  case 0:
    task();
  case 1:
    for (int i = 0; i < 100000; i++) other_work(i);
    resume();
  default:;
  }
  exit(result != 0);
}
