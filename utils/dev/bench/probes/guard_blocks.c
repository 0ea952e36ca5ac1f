/* Keeps N small blocks live at once, and counts those that end at a guard page. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BLOCK_BYTES = 32 };

int main(int count, char **arguments) {
  const size_t wanted = count > 1 ? strtoul(arguments[1], NULL, 10) : 0;
  char **blocks = calloc(wanted, sizeof *blocks);
  for (size_t i = 0; i < wanted; i++)
    if (!(blocks[i] = calloc(1, BLOCK_BYTES)))
      return 1;
  /* The kernel reads the signal set before it rejects the action, so the error code shows whether
   * the address is in a guard page. */
  size_t guarded = 0;
  for (size_t i = 0; i < wanted; i++)
    guarded += syscall(SYS_rt_sigprocmask, -1, blocks[i] + BLOCK_BYTES, NULL, 8) && errno == EFAULT;
  for (size_t i = 0; i < wanted; i++)
    free(blocks[i]);
  free(blocks);
  printf("%zu of %zu live blocks were guarded\n", guarded, wanted);
  return 0;
}
