/* entry/heap/transfer.h: what io.c and send.c share. A system call checks its own pointers, so
 * they report only what it has transferred. */
#pragma once
#include "entry/heap/checked.h"
#include "heap/heap.h"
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
