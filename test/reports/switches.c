// Each of AddressSanitizer's options that turns a check off does so, and leaves other checks on.
// RUN: %vptrsan_cc -g -w %s -o %t
// DEFINE: %{check} = sh %support/switch.sh %t
// RUN: %{check} poison_heap heap freed
// RUN: %{check} poison_partial partial
// RUN: %{check} report_globals global
// RUN: %{check} detect_stack_use_after_return returned
// RUN: %{check} allow_user_poisoning poison
// RUN: %{check} replace_intrin memcpy memset
// RUN: %{check} intercept_intrin memmove
// RUN: %{check} replace_str strcpy
// RUN: %{check} intercept_strlen strlen
// RUN: %{check} intercept_strcmp strcmp
// RUN: %{check} intercept_strchr strchr
// RUN: %{check} intercept_strstr strstr
// RUN: %{check} intercept_strspn strspn
// RUN: %{check} intercept_strpbrk strpbrk
// RUN: %{check} intercept_strtok strtok
// RUN: %{check} intercept_strndup strndup
// RUN: %{check} intercept_memcmp memcmp
// RUN: %{check} strict_memcmp memcmp
// RUN: %{check} intercept_memmem memmem
// RUN: %{check} intercept_send send
// RUN: %{check} intercept_stat stat
// RUN: %{check} check_printf printf
// RUN: %{check} leak_check_at_exit leak
// RUN: not env ASAN_OPTIONS=poison_partial=0 %t heap
// RUN: %status 136 %t divide 2>&1 | grep 'ERROR: VptrSanitizer: FPE'
// RUN: %status 136 env ASAN_OPTIONS=handle_sigfpe=0 %t divide 2>&1 | not grep Sanitizer
// RUN: %status 132 env ASAN_OPTIONS=handle_sigfpe=0 %t trap 2>&1 | grep 'ERROR: VptrSanitizer: ILL'
// RUN: %status 132 env ASAN_OPTIONS=handle_sigill=0 %t trap 2>&1 | not grep Sanitizer
// RUN: %status 132 env ASAN_OPTIONS=handle_segv=0:handle_sigill=1 %t trap 2>&1 | grep 'ERROR: VptrSanitizer: ILL'
#define _GNU_SOURCE
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

static char global[8];
static volatile size_t eight = 8, zero, sink;

#define BUG(name, code) \
  if (!strcmp(arguments[1], #name)) sink = (size_t)(code)

static char *dead_local(void) {
  char local[8] = {0}, *volatile address = local;
  return address; // NOLINT(clang-analyzer-core.StackAddressEscape)
}

int main(int count, char **arguments) {
  char copy[64] = "", local[8] = "";
  int ends[2];
  struct stat status;
  // The string's terminator is a byte past its block.
  char *volatile text = malloc(5);
  __asan_unpoison_memory_region(text, 8);
  strcpy(text, "/////");
  __asan_poison_memory_region(text + 5, 3);
  char *volatile block = malloc(5), *volatile freed = malloc(1);
  free(freed);
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  BUG(heap, block[eight]);
  BUG(partial, block[5]);
  BUG(freed, *freed);
  BUG(global, global[eight]);
  BUG(stack, local[eight]);
  BUG(returned, *dead_local());
  BUG(poison, (__asan_poison_memory_region(block, 5), *block));
  BUG(memcpy, memcpy(copy, text, eight));
  BUG(memmove, memmove(copy, text, eight));
  BUG(memset, memset(text, 0, eight));
  BUG(strcpy, strcpy(copy, text));
  BUG(strlen, strlen(text));
  BUG(strcmp, strcmp(text, "/////"));
  BUG(strchr, strchr(text, 'x'));
  BUG(strstr, strstr(text, "xy"));
  BUG(strspn, strspn(text, "/"));
  BUG(strpbrk, strpbrk(text, "xy"));
  BUG(strtok, strtok(text, "xy"));
  BUG(strndup, strndup(text, eight));
  BUG(memcmp, memcmp(text, copy, eight));
  BUG(memmem, memmem(text, eight, "xy", 2));
  BUG(send, send(ends[0], text, eight, 0));
  BUG(stat, stat(text, &status));
  BUG(printf, snprintf(copy, sizeof copy, "%s.", text));
  BUG(leak, !malloc(1));
  BUG(divide, eight / zero);
  BUG(trap, (__builtin_trap(), 0));
  free(text);
  free(block);
}
