/* entry/linux/libc/send.c: range checks for the calls that hand data to the kernel.
 *
 * The receiver of the data may free it before the call returns, so a check after the call alone
 * would raise false alarms. A full check before the call would be slow, because a call may send
 * only a little of a long buffer. So the shadow of the first LOOK_AHEAD bytes, and of each buffer's
 * first byte, is read before the call. The rest is checked afterwards, unless it has been freed by
 * then. */
#include "entry/linux/libc/transfer.h"
#include <limits.h>

#define LOOK_AHEAD (64 * KB)

static bool buffer_starts_clean(const void *from, size_t size) {
  return access_skips_reads || transfer_is_clean(from, min_size(size, LOOK_AHEAD));
}

static bool vectors_start_clean(const struct iovec *vectors, size_t count) {
  if (access_skips_reads)
    return true;
  if (count > IOV_MAX || !transfer_can_read(vectors, count * sizeof *vectors))
    return false;
  for (size_t i = 0, left = LOOK_AHEAD; i < count; i++) {
    if (!transfer_is_clean(vectors[i].iov_base, min_size(vectors[i].iov_len, max_size(left, 1))))
      return false;
    left -= min_size(vectors[i].iov_len, left);
  }
  return true;
}

static bool message_starts_clean(const struct msghdr *message) {
  return access_skips_reads ||
         (transfer_can_read(message, sizeof *message) &&
          transfer_is_clean(message->msg_control, transfer_control_size(message)) &&
          vectors_start_clean(message->msg_iov, message->msg_iovlen));
}

static bool messages_start_clean(const struct mmsghdr *messages, size_t count) {
  for (size_t i = 0; i < min_size(count, IOV_MAX); i++)
    if (!message_starts_clean(&messages[i].msg_hdr))
      return false;
  return true;
}

/* Checks a range that has been sent. If it started clean and its first byte is now poisoned, then
 * it was freed during the call, which is no error. A free poisons the first byte first, so that
 * byte is tested last. */
static void check_sent(const void *from, size_t size, bool was_clean, struct caller caller) {
  if (!was_clean || (!transfer_is_clean(from, size) && transfer_is_clean(from, 1)))
    access_read(from, size, caller);
}

/* Returns whether the call sent bytes that the look before it did not find clean. */
static bool needs_second_look(ssize_t total, bool was_clean) {
  return total >= 0 && !access_skips_reads && (!was_clean || (size_t)total > LOOK_AHEAD);
}

static void check_buffer(const void *from, size_t size, ssize_t total, bool was_clean,
                         struct caller caller) {
  if (total < 0)
    access_read(from, transfer_size(from, size, total), caller);
  else if (needs_second_look(total, was_clean))
    check_sent(from, (size_t)total, was_clean, caller);
}

static void check_vectors(const struct iovec *vectors, size_t count, ssize_t total, bool was_clean,
                          struct caller caller) {
  if (!needs_second_look(total, was_clean) ||
      (was_clean && !transfer_can_read(vectors, count * sizeof *vectors)))
    return;
  check_sent(vectors, count * sizeof *vectors, was_clean, caller);
  for (size_t i = 0, left = (size_t)total; i < count && left; i++) {
    const size_t size = min_size(vectors[i].iov_len, left);
    check_sent(vectors[i].iov_base, size, was_clean, caller);
    left -= size;
  }
}

static void check_message(const struct msghdr *message, ssize_t total, bool was_clean,
                          struct caller caller) {
  if (!needs_second_look(total, was_clean) ||
      (was_clean && !transfer_can_read(message, sizeof *message)))
    return;
  check_sent(message, sizeof *message, was_clean, caller);
  check_vectors(message->msg_iov, message->msg_iovlen, total, was_clean, caller);
  check_sent(message->msg_control, transfer_control_size(message), was_clean, caller);
}

static void check_messages(const struct mmsghdr *messages, int count, bool was_clean,
                           struct caller caller) {
  for (int i = 0; i < count; i++)
    check_message(&messages[i].msg_hdr, messages[i].msg_len, was_clean, caller);
}

#define SENDS_BUFFER(name, parameters, arguments)                                                  \
  INTERCEPT(ssize_t, name, parameters) {                                                           \
    const struct caller caller = CALLER(#name);                                                    \
    const bool was_clean = buffer_starts_clean(from, n);                                           \
    ssize_t result = REAL(name) arguments;                                                         \
    check_buffer(from, n, result, was_clean, caller);                                              \
    return result;                                                                                 \
  }
#define SENDS_VECTORS(name, parameters, arguments)                                                 \
  INTERCEPT(ssize_t, name, parameters) {                                                           \
    const struct caller caller = CALLER(#name);                                                    \
    const bool was_clean = vectors_start_clean(v, (size_t)n);                                      \
    ssize_t result = REAL(name) arguments;                                                         \
    check_vectors(v, (size_t)n, result, was_clean, caller);                                        \
    return result;                                                                                 \
  }

#define POSITIONED_FORMS(pwrite, pwritev, pwritev2)                                                \
  SENDS_BUFFER(pwrite, (int fd, const char *from, size_t n, off_t at), (fd, from, n, at))          \
  SENDS_VECTORS(pwritev, (int fd, const struct iovec *v, int n, off_t at), (fd, v, n, at))         \
  SENDS_VECTORS(pwritev2, (int fd, const struct iovec *v, int n, off_t at, int flags),             \
                (fd, v, n, at, flags))

SENDS_BUFFER(write, (int fd, const char *from, size_t n), (fd, from, n))
SENDS_VECTORS(writev, (int fd, const struct iovec *v, int n), (fd, v, n))
POSITIONED_FORMS(pwrite, pwritev, pwritev2)
POSITIONED_FORMS(pwrite64, pwritev64, pwritev64v2)
SENDS_BUFFER(send, (int fd, const char *from, size_t n, int flags), (fd, from, n, flags))
SENDS_BUFFER(sendto,
             (int fd, const char *from, size_t n, int flags, const void *peer, socklen_t size),
             (fd, from, n, flags, peer, size))

INTERCEPT(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags)) {
  const struct caller caller = CALLER("sendmsg");
  const bool was_clean = message_starts_clean(message);
  ssize_t result = REAL(sendmsg)(fd, message, flags);
  check_message(message, result, was_clean, caller);
  return result;
}

INTERCEPT(int, sendmmsg, (int fd, struct mmsghdr *messages, unsigned n, int flags)) {
  const struct caller caller = CALLER("sendmmsg");
  const bool was_clean = messages_start_clean(messages, n);
  int result = REAL(sendmmsg)(fd, messages, n, flags);
  check_messages(messages, result, was_clean, caller);
  return result;
}

INTERCEPT(int, msgsnd, (int queue, const char *from, size_t n, int flags)) {
  const struct caller caller = CALLER("msgsnd");
  const bool was_clean = buffer_starts_clean(from, sizeof(long) + n);
  int result = REAL(msgsnd)(queue, from, n, flags);
  check_buffer(from, 0, result ? -1 : (ssize_t)(sizeof(long) + n), was_clean, caller);
  return result;
}
