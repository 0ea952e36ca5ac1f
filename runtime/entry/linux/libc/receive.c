/* entry/linux/libc/receive.c: range checks for the calls that get data from a descriptor or a
 * socket. */
#include "entry/linux/libc/transfer.h"
#include "os/linux/syscall.h"
#include <limits.h>

/* Checks the buffers that a scattered read of `total` bytes has filled. */
static void check_vectors(const struct iovec *vectors, size_t count, ssize_t total,
                          struct caller caller) {
  if (total < 0)
    return;
  READS(vectors, count);
  for (size_t i = 0, left = (size_t)total; i < count && left; i++) {
    const size_t size = min_size(vectors[i].iov_len, left);
    access_write(vectors[i].iov_base, size, NULL, caller);
    left -= size;
  }
}

static void check_message(const struct msghdr *message, ssize_t total, struct caller caller) {
  if (total < 0)
    return;
  READS(message, 1);
  check_vectors(message->msg_iov, message->msg_iovlen, total, caller);
  access_write(message->msg_control, transfer_control_size(message), NULL, caller);
}

/* Returns the size of the smallest address buffer among the messages. recvmmsg overwrites each size
 * with the full size of the address, so this one bound is kept for the checks after the call. */
static size_t room_for_names(const struct mmsghdr *messages, size_t count) {
  count = min_size(count, IOV_MAX);
  size_t room = transfer_can_read(messages, count * sizeof *messages) ? SIZE_MAX : 0;
  for (size_t i = 0; i < count && room; i++)
    if (messages[i].msg_hdr.msg_name)
      room = min_size(room, messages[i].msg_hdr.msg_namelen);
  return room;
}

static void check_messages(const struct mmsghdr *messages, int count, size_t room,
                           struct caller caller) {
  for (int i = 0; i < count; i++) {
    const struct msghdr *message = &messages[i].msg_hdr;
    check_message(message, messages[i].msg_len, caller);
    if (message->msg_name)
      access_write(message->msg_name, min_size(room, message->msg_namelen), NULL, caller);
  }
}

#define TRANSFERRED(buffer) transfer_size(buffer, n, result)

/* Returns whether a receive discards its data, as a stream socket does with MSG_TRUNC. With that
 * flag, other sockets store as much as fits and return the whole length. */
static bool discards(int fd, int flags) {
  int type = SOCK_STREAM;
  if (flags & MSG_TRUNC)
    SYSCALL(SYS_getsockopt, fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  return flags & MSG_TRUNC && type == SOCK_STREAM;
}
#define RECEIVES(to, flags) WRITES(to, discards(fd, flags) ? 0 : min_size(TRANSFERRED(to), n))

/* The kernel returns an address's full size, even if only a part fitted. So NOTES_ROOM keeps the
 * buffer's size before the call, and GETS_ADDRESS checks no more than that afterwards. */
#define NOTES_ROOM(to, size) const size_t given = (to) && (size) ? *(size) : 0
#define GETS_ADDRESS(to, size)                                                                     \
  if (result >= 0 && given) {                                                                      \
    WRITES(size, 1);                                                                               \
    WRITES(to, min_size(given, *(size)));                                                          \
  }

/* Defines the reads at an offset, which libc has under a second set of names that end in 64. */
#define POSITIONED_FORMS(pread, preadv, preadv2)                                                   \
  INTERCEPT(ssize_t, pread, (int fd, char *to, size_t n, off_t at)) {                              \
    const struct caller caller = CALLER(#pread);                                                   \
    ssize_t result = REAL(pread)(fd, to, n, at);                                                   \
    WRITES(to, TRANSFERRED(to));                                                                   \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(ssize_t, __##pread##_chk, (int fd, char *to, size_t n, off_t at, size_t room)) {       \
    const struct caller caller = CALLER(#pread);                                                   \
    CLAIMS(to, n);                                                                                 \
    ssize_t result = REAL(__##pread##_chk)(fd, to, n, at, room);                                   \
    WRITES(to, TRANSFERRED(to));                                                                   \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(ssize_t, preadv, (int fd, const struct iovec *v, int n, off_t at)) {                   \
    const struct caller caller = CALLER(#preadv);                                                  \
    ssize_t result = REAL(preadv)(fd, v, n, at);                                                   \
    check_vectors(v, (size_t)n, result, caller);                                                   \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(ssize_t, preadv2, (int fd, const struct iovec *v, int n, off_t at, int flags)) {       \
    const struct caller caller = CALLER(#preadv2);                                                 \
    ssize_t result = REAL(preadv2)(fd, v, n, at, flags);                                           \
    check_vectors(v, (size_t)n, result, caller);                                                   \
    return result;                                                                                 \
  }

INTERCEPT(ssize_t, read, (int fd, char *to, size_t n)) {
  const struct caller caller = CALLER("read");
  ssize_t result = REAL(read)(fd, to, n);
  WRITES(to, TRANSFERRED(to));
  return result;
}

INTERCEPT(ssize_t, __read_chk, (int fd, char *to, size_t n, size_t room)) {
  const struct caller caller = CALLER("read");
  CLAIMS(to, n);
  ssize_t result = REAL(__read_chk)(fd, to, n, room);
  WRITES(to, TRANSFERRED(to));
  return result;
}

INTERCEPT(ssize_t, readv, (int fd, const struct iovec *v, int n)) {
  const struct caller caller = CALLER("readv");
  ssize_t result = REAL(readv)(fd, v, n);
  check_vectors(v, (size_t)n, result, caller);
  return result;
}

POSITIONED_FORMS(pread, preadv, preadv2)
POSITIONED_FORMS(pread64, preadv64, preadv64v2)

INTERCEPT(ssize_t, recv, (int fd, char *to, size_t n, int flags)) {
  const struct caller caller = CALLER("recv");
  ssize_t result = REAL(recv)(fd, to, n, flags);
  RECEIVES(to, flags);
  return result;
}

INTERCEPT(ssize_t, __recv_chk, (int fd, char *to, size_t n, size_t room, int flags)) {
  const struct caller caller = CALLER("recv");
  CLAIMS(to, n);
  ssize_t result = REAL(__recv_chk)(fd, to, n, room, flags);
  RECEIVES(to, flags);
  return result;
}

INTERCEPT(ssize_t, recvfrom, (int fd, char *to, size_t n, int flags, char *peer, socklen_t *size)) {
  const struct caller caller = CALLER("recvfrom");
  NOTES_ROOM(peer, size);
  ssize_t result = REAL(recvfrom)(fd, to, n, flags, peer, size);
  RECEIVES(to, flags);
  GETS_ADDRESS(peer, size);
  return result;
}

INTERCEPT(ssize_t, __recvfrom_chk,
          (int fd, char *to, size_t n, size_t room, int flags, char *peer, socklen_t *size)) {
  const struct caller caller = CALLER("recvfrom");
  CLAIMS(to, n);
  NOTES_ROOM(peer, size);
  ssize_t result = REAL(__recvfrom_chk)(fd, to, n, room, flags, peer, size);
  RECEIVES(to, flags);
  GETS_ADDRESS(peer, size);
  return result;
}

INTERCEPT(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags)) {
  const struct caller caller = CALLER("recvmsg");
  const size_t given =
      transfer_can_read(message, sizeof *message) && message->msg_name ? message->msg_namelen : 0;
  ssize_t result = REAL(recvmsg)(fd, message, flags);
  check_message(message, discards(fd, flags) ? -1 : result, caller);
  GETS_ADDRESS((char *)message->msg_name, &message->msg_namelen);
  return result;
}

INTERCEPT(int, recvmmsg, (int fd, struct mmsghdr *messages, unsigned n, int flags, void *timeout)) {
  const struct caller caller = CALLER("recvmmsg");
  const size_t room = room_for_names(messages, n);
  int result = REAL(recvmmsg)(fd, messages, n, flags, timeout);
  check_messages(messages, discards(fd, flags) ? 0 : result, room, caller);
  return result;
}

INTERCEPT(int, accept, (int fd, char *peer, socklen_t *size)) {
  const struct caller caller = CALLER("accept");
  NOTES_ROOM(peer, size);
  int result = REAL(accept)(fd, peer, size);
  GETS_ADDRESS(peer, size);
  return result;
}

INTERCEPT(int, accept4, (int fd, char *peer, socklen_t *size, int flags)) {
  const struct caller caller = CALLER("accept4");
  NOTES_ROOM(peer, size);
  int result = REAL(accept4)(fd, peer, size, flags);
  GETS_ADDRESS(peer, size);
  return result;
}

INTERCEPT(int, getsockname, (int fd, char *to, socklen_t *size)) {
  const struct caller caller = CALLER("getsockname");
  NOTES_ROOM(to, size);
  int result = REAL(getsockname)(fd, to, size);
  GETS_ADDRESS(to, size);
  return result;
}

INTERCEPT(int, getpeername, (int fd, char *to, socklen_t *size)) {
  const struct caller caller = CALLER("getpeername");
  NOTES_ROOM(to, size);
  int result = REAL(getpeername)(fd, to, size);
  GETS_ADDRESS(to, size);
  return result;
}

INTERCEPT(int, getsockopt, (int fd, int level, int name, char *to, socklen_t *size)) {
  const struct caller caller = CALLER("getsockopt");
  NOTES_ROOM(to, size);
  int result = REAL(getsockopt)(fd, level, name, to, size);
  GETS_ADDRESS(to, size);
  return result;
}
