// Runs each CASE twice, in child processes: with `wrong` 0 it must succeed in silence, and with
// `wrong` 1 it must fail. The test checks the report that follows each "case NAME:" line.
// Arguments choose cases by name; without any, all run.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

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

// These keep the optimiser from seeing what is going on.
static void *volatile kept;
static volatile int sink, ten = 10;
__attribute__((noinline)) static void poke(void *bytes, long at = 0) { static_cast<volatile char *>(bytes)[at] = 1; }
__attribute__((noinline)) static void peek(const void *bytes, long at = 0) { sink = static_cast<const volatile unsigned char *>(bytes)[at]; }

static int status_of(const Case &c, int wrong) {
  if (!fork()) {
    c.run(wrong);
    exit(0);
  }
  int status;
  wait(&status);
  return status;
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
