/* entry/linux/libc/transfer.h: what io.c and send.c share. A system call checks its own pointers,
 * so they report only what it has transferred. */
#pragma once
#include "entry/linux/libc/checked.h"
#include "heap/heap.h"
#include "stack/fake_stack.h"
#include <errno.h>
#include <sys/socket.h>
#include <sys/uio.h>

/* A page guard makes the kernel refuse the call, rather than fault. */
static inline size_t transferred(const void *buffer, size_t size, ssize_t result) {
  return result >= 0 ? (size_t)result : errno == EFAULT && heap_owns((uintptr_t)buffer) ? size : 0;
}

static inline size_t control_size(const struct msghdr *message) {
  return message->msg_control ? message->msg_controllen : 0;
}

static inline bool is_clean(const void *from, size_t size) {
  return (uintptr_t)from < ADDRESS_LIMIT && shadow_is_clean((uintptr_t)from, size, SHADOW_FOR_READ);
}

/* The kernel answers a wild pointer with an error, and the program may expect one. */
static inline bool can_be_read(const void *from, size_t size) {
  const uintptr_t begin = (uintptr_t)from;
  if (!size || !is_clean(from, size))
    return !size;
  return threads_known_stack_holds(begin) || fake_stack_holds(begin) ||
         (slab_zone_holds(begin) && slab_of(begin)->slots) ||
         (pages_are_readable(begin) && pages_are_readable(begin + size - 1));
}
