/* wrapper/scan_deps.c: vptrsan-clang-scan-deps, which CMake runs on each C++20 source to find its
 * modules. clang-scan-deps is given a compile command after "--", but never runs it. So this turns
 * a wrapper's command into clang's first. */
#include "common/match.h"
#include "common/memory.h"
#include "common/prefix.h"
#include "wrapper/args.h"
#include "wrapper/response.h"
#include <err.h>
#include <unistd.h>

int main(int argc, char **argv) {
  struct list command = {0}, arguments = {0};
  list_add(&command, WRAPPER_LLVM_BIN "/clang-scan-deps");
  int at = 1;
  for (; at < argc && !(match_word(argv[at - 1], "--") && args_driver_of(argv[at])); at++)
    list_add(&command, argv[at]);
  if (at < argc) {
    list_adopt(&command, memory_format(WRAPPER_LLVM_BIN "/%s", args_driver_of(argv[at])));
    while (++at < argc)
      response_expand(argv[at], &arguments);
    const struct toolchain toolchain = {.prefix = prefix_find(), .llvm = WRAPPER_LLVM};
    const char *error = args_for_reading(&toolchain, &arguments, &command);
    if (error)
      errx(1, "error: %s", error);
  }
  execv(command.items[0], command.items);
  err(127, "error: install clang-tools-%d, or set CMAKE_CXX_SCAN_FOR_MODULES=OFF: cannot run '%s'",
      WRAPPER_LLVM, command.items[0]);
}
