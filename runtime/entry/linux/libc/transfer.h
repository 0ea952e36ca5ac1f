/* entry/linux/libc/transfer.h: helpers for the checks of calls that move data to or from the
 * kernel. The kernel answers a bad pointer with an error, so these checks cover only the bytes that
 * a call has transferred, and never follow a pointer that could fault. */
#pragma once
#include "entry/linux/libc/checked.h"
#include "heap/heap.h"
#include "stack/fake_stack.h"
#include <errno.h>
#include <sys/socket.h>
#include <sys/uio.h>

/* Returns how many bytes of `buffer` to check after a call. At one of the heap's guard pages the
 * call fails with EFAULT instead of faulting, so then the whole buffer is checked. */
static inline size_t transfer_size(const void *buffer, size_t size, ssize_t result) {
  return result >= 0 ? (size_t)result : errno == EFAULT && heap_owns((uintptr_t)buffer) ? size : 0;
}

static inline size_t transfer_control_size(const struct msghdr *message) {
  return message->msg_control ? message->msg_controllen : 0;
}

/* Returns whether the range has no poison. The pointer may be wild. */
static inline bool transfer_is_clean(const void *from, size_t size) {
  return (uintptr_t)from < ADDRESS_LIMIT && shadow_is_clean((uintptr_t)from, size, SHADOW_FORBIDS);
}

/* Returns whether the runtime can read the range without a fault, and finds no poison in it. */
static inline bool transfer_can_read(const void *from, size_t size) {
  const uintptr_t begin = (uintptr_t)from;
  if (!size || !transfer_is_clean(from, size))
    return !size;
  return threads_known_stack_holds(begin) || fake_stack_holds(begin) ||
         (slab_zone_holds(begin) && slab_of(begin)->slots) ||
         (pages_are_readable(begin) && pages_are_readable(begin + size - 1));
}
