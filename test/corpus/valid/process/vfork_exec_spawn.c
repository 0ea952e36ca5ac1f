// vfork children that exec from nested frames on the parent's stack, then posix_spawn, system and popen.
// KIND: none
#define _GNU_SOURCE
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : __builtin_abort())
__attribute__((noinline)) static void *opaque(void *p) {
  __asm__ volatile("" : "+r"(p) : : "memory"); // Hides p from the optimiser.
  return p;
}

// These frames never return, so nothing in the child tidies the stack it borrowed.
__attribute__((noinline)) static void launch(const char *self, int depth) {
  char argument[11];
  strcpy(opaque(argument), "child");
  if (depth > 0)
    launch(self, depth - 1);
  else
    execl(self, self, argument, (char *)NULL);
  opaque(argument);
}

__attribute__((noinline)) static int reuse_stack(void) {
  char block[4096];
  for (int i = 0; i < 4096; ++i) ((char *)opaque(block))[i] = 1;
  return block[4095];
}

static int status_of(pid_t child) {
  int status;
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
  return WEXITSTATUS(status);
}

int main(int argc, char **argv) {
  if (argc > 1) return 7;
  for (volatile int i = 0; i < 3; ++i) {
    pid_t child = vfork();
    if (child == 0) {
      launch(argv[0], 8);
      _exit(1);
    }
    CHECK(status_of(child) == 7 && reuse_stack() == 1);
  }
  pid_t child;
  char *arguments[] = {argv[0], "child", NULL}, *no_environment[] = {NULL};
  CHECK(posix_spawn(&child, argv[0], NULL, NULL, arguments, no_environment) == 0);
  CHECK(status_of(child) == 7 && WEXITSTATUS(system("exit 3")) == 3);
  FILE *pipe = popen("echo y", "r");
  CHECK(fgetc(pipe) == 'y' && pclose(pipe) == 0);
}
