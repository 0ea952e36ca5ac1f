/* wrapper/main.c: vptrsan-clang and vptrsan-clang++, which exec clang with rewritten arguments. */
#include "common/match.h"
#include "common/memory.h"
#include "common/prefix.h"
#include "wrapper/args.h"
#include "wrapper/response.h"
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Linux lets exec pass at least this many bytes. A longer command goes through a response file. */
enum { MAX_COMMAND_BYTES = 128 << 10 };

static const char *choose_driver(void) {
  const char *driver = getenv(WRAPPER_DRIVER_VARIABLE);
  if (!driver || !*driver)
    return WRAPPER_DRIVER;
  if (match_prefix(basename(driver), "vptrsan-clang"))
    errx(1, "error: %s names the wrapper itself; it must name the compiler to wrap",
         WRAPPER_DRIVER_VARIABLE);
  return driver;
}

static size_t measure(const struct list *command) {
  size_t bytes = 0;
  for (size_t i = 0; i < command->count; i++)
    bytes += strlen(command->items[i]) + 1 + sizeof(char *);
  return bytes;
}

int main(int argc, char **argv) {
  struct list arguments = {0};
  for (int i = 1; i < argc; i++)
    response_expand(argv[i], &arguments);

  struct list command = {0};
  list_add(&command, choose_driver());
  const struct toolchain toolchain = {.prefix = prefix_find(), .llvm = WRAPPER_LLVM};
  bool is_query;
  char *error = args_rewrite(&toolchain, &arguments, &command, &is_query);
  if (error)
    errx(1, "error: %s", error);
  if (is_query) {
    if (puts(response_join(command.items + 1)) < 0 || fflush(stdout) != 0)
      err(1, "error: cannot print the flags");
    return 0;
  }

  char *driver = command.items[0];
  if (measure(&command) > MAX_COMMAND_BYTES)
    execlp(driver, driver, memory_format("@%s", response_write(response_join(command.items + 1))),
           (char *)NULL);
  else
    execvp(driver, command.items);
  err(127, "error: cannot run '%s'", driver);
}
