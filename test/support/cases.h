// Supplies main, which runs each CASE twice in child processes. With `wrong` set to 0 the case must
// succeed, and with 1 it must exit with status 1. A VALID case runs only the first way.
// The test's CHECK lines match the report that follows each "case NAME:" line.
// The program's arguments choose cases by name. Without arguments, all cases run.
#include "child.h"
#include <cstdio>
#include <cstring>

static struct Case {
  const char *name;
  void (*run)(int wrong);
  bool has_wrong_form;
} cases[64];
static int case_count;

#define ADD_CASE(name, has_wrong_form)                                                  \
  static void name(int wrong);                                                          \
  static const Case &name##_case = cases[case_count++] = {#name, name, has_wrong_form}; \
  __attribute__((noinline)) static void name(int wrong)
#define CASE(name) ADD_CASE(name, true)
#define VALID(name) ADD_CASE(name, false)
#define REQUIRE(...) ((__VA_ARGS__) ? (void)0 : abort())

// The optimiser cannot see through these, so it keeps the pointers and accesses that a case needs.
static void *volatile kept;
static volatile int sink, ten = 10;
__attribute__((noinline)) static void poke(void *bytes, long at = 0) { static_cast<volatile char *>(bytes)[at] = 1; }
__attribute__((noinline)) static void peek(const void *bytes, long at = 0) { sink = static_cast<const volatile unsigned char *>(bytes)[at]; }

static int status_of(const Case &c, int wrong) {
  const pid_t child = child_start(1);
  if (!child) {
    c.run(wrong);
    exit(0);
  }
  return child_wait(child);
}

int main(int count, char **arguments) {
  int failures = 0;
  dup2(1, 2);
  for (const Case *c = cases; c < cases + case_count; c++) {
    bool is_chosen = count == 1;
    for (int i = 1; i < count; i++) is_chosen |= !strcmp(arguments[i], c->name);
    if (!is_chosen) continue;
    const int right = status_of(*c, 0);
    dprintf(1, "case %s:\n", c->name);
    const int wrong = c->has_wrong_form ? status_of(*c, 1) : W_EXITCODE(1, 0);
    if (right != 0 || wrong != W_EXITCODE(1, 0)) {
      dprintf(1, "FAILED %s: wait status %#x when right, %#x when wrong\n", c->name, right, wrong);
      failures++;
    }
  }
  return failures;
}
