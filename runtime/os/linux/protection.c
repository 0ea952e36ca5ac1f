/* os/linux/protection.c: finds out whether memory can be written. */
#include "os/protection.h"
#include "arch/fault_context.h"
#include "arch/try_write.h"
#include "base/bits.h"
#include "os/linux/syscall.h"
#include "os/signals.h"
#include <errno.h>
#include <linux/futex.h>

static bool has_handler;
static THREAD_LOCAL enum { MASK_UNKNOWN, MASK_ADMITS_FAULTS, MASK_BLOCKS_FAULTS } mask;

void protection_rely_on_handler(void) { has_handler = true; }

void protection_note_new_mask(void) { mask = MASK_UNKNOWN; }

bool protection_is_cheap(void) {
  if (unlikely(mask == MASK_UNKNOWN) && has_handler)
    mask = signals_block(0) & (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS)) ? MASK_BLOCKS_FAULTS
                                                                         : MASK_ADMITS_FAULTS;
  return mask == MASK_ADMITS_FAULTS;
}

bool protection_recover(void *context) {
  const uintptr_t trial = (uintptr_t)try_write, failure = (uintptr_t)try_write_failed;
  if (!is_within(fault_context_read(context).pc, trial, failure - trial))
    return false;
  fault_context_jump(context, failure);
  return true;
}

/* This futex operation makes the kernel add 0 to the word atomically, which fails if the word
 * cannot be written. It wakes no thread. */
static bool kernel_allows_write(uintptr_t address) {
  uint32_t nobody = 0;
  return SYSCALL(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, 0,
                 round_down(address, sizeof nobody),
                 FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) != -EFAULT;
}

bool protection_allows_write(uintptr_t address) {
  return protection_is_cheap() ? try_write(address) : kernel_allows_write(address);
}
