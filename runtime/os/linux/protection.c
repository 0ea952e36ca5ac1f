/* os/linux/protection.c: asks the kernel what may be done at an address. */
#include "os/protection.h"
#include "base/bits.h"
#include "os/linux/syscall.h"
#include <errno.h>
#include <linux/futex.h>

/* This futex operation makes the kernel add 0 to the word atomically, which fails if the word
 * cannot be written. It wakes no thread. */
bool protection_allows_write(uintptr_t address) {
  uint32_t nobody = 0;
  return SYSCALL(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, 0,
                 round_down(address, sizeof nobody),
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) != -EFAULT;
}
