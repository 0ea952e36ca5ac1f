/* entry/heap/io.c: range checks for streams, descriptors and sockets. */
#include "entry/heap/checked.h"
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>

/* A system call checks its own pointers, so these look only at what it has transferred. */
static void check_vectors(const struct iovec *vectors, size_t count, ssize_t transferred,
                          bool is_write, struct caller caller) {
  if (transferred < 0)
    return;
  READS(vectors, count);
  for (size_t i = 0, left = (size_t)transferred; i < count && left; i++) {
    const size_t size = min_size(vectors[i].iov_len, left);
    if (is_write)
      access_write(vectors[i].iov_base, size, NULL, caller);
    else
      access_read(vectors[i].iov_base, size, caller);
    left -= size;
  }
}

static void check_message(const struct msghdr *message, ssize_t transferred, bool is_write,
                          struct caller caller) {
  if (transferred < 0)
    return;
  READS(message, 1);
  check_vectors(message->msg_iov, message->msg_iovlen, transferred, is_write, caller);
  if (is_write)
    access_write(message->msg_control, message->msg_control ? message->msg_controllen : 0, NULL,
                 caller);
}

static void check_messages(const struct mmsghdr *messages, int count, bool is_write,
                           struct caller caller) {
  for (int i = 0; i < count; i++)
    check_message(&messages[i].msg_hdr, messages[i].msg_len, is_write, caller);
}

/* With MSG_TRUNC, a stream socket discards the data and needs no buffer. */
#define RECEIVES(to, n, flags) WRITES_RESULT(to, (flags) & MSG_TRUNC ? 0 : (n))

#define STREAM_FORMS(fread, fwrite, fgets, fputs, fgetws)                                          \
  CHECKED(size_t, fread, (char *to, size_t size, size_t n, FILE *file), (to, size, n, file), ,     \
          WRITES(to, result *size))                                                                \
  CHECKED_AS(#fread, size_t, __##fread##_chk,                                                      \
             (char *to, size_t room, size_t size, size_t n, FILE *file),                           \
             (to, room, size, n, file), if (size * n > room) WRITES(to, size *n),                  \
             WRITES(to, result *size))                                                             \
  CHECKED(size_t, fwrite, (const char *from, size_t size, size_t n, FILE *file),                   \
          (from, size, n, file), READS(from, size *n), )                                           \
  CHECKED(char *, fgets, (char *to, int n, FILE *file), (to, n, file), ,                           \
          if (result) WRITES_STRING(to))                                                           \
  CHECKED_AS(#fgets, char *, __##fgets##_chk, (char *to, size_t room, int n, FILE *file),          \
             (to, room, n, file), , if (result) WRITES_STRING(to))                                 \
  CHECKED(wchar_t *, fgetws, (wchar_t * to, int n, FILE *file), (to, n, file), ,                   \
          if (result) WRITES_STRING(to))                                                           \
  CHECKED(int, fputs, (const char *from, FILE *file), (from, file), READS_STRING(from), )

/* A fortified form would abort before the check that follows it, so it is also checked ahead. */
#define POSITIONED_FORMS(pread, pwrite, preadv, pwritev, preadv2, pwritev2)                        \
  CHECKED(ssize_t, pread, (int fd, char *to, size_t n, off_t at), (fd, to, n, at), ,               \
          WRITES_RESULT(to, n))                                                                    \
  CHECKED_AS(#pread, ssize_t, __##pread##_chk,                                                     \
             (int fd, char *to, size_t n, off_t at, size_t room), (fd, to, n, at, room),           \
             if (n > room) WRITES(to, n), WRITES_RESULT(to, n))                                    \
  CHECKED(ssize_t, pwrite, (int fd, const char *from, size_t n, off_t at), (fd, from, n, at), ,    \
          READS_RESULT(from))                                                                      \
  CHECKED(ssize_t, preadv, (int fd, const struct iovec *v, int n, off_t at), (fd, v, n, at), ,     \
          check_vectors(v, (size_t)n, result, true, caller))                                       \
  CHECKED(ssize_t, pwritev, (int fd, const struct iovec *v, int n, off_t at), (fd, v, n, at), ,    \
          check_vectors(v, (size_t)n, result, false, caller))                                      \
  CHECKED(ssize_t, preadv2, (int fd, const struct iovec *v, int n, off_t at, int flags),           \
          (fd, v, n, at, flags), , check_vectors(v, (size_t)n, result, true, caller))              \
  CHECKED(ssize_t, pwritev2, (int fd, const struct iovec *v, int n, off_t at, int flags),          \
          (fd, v, n, at, flags), , check_vectors(v, (size_t)n, result, false, caller))

// clang-format off
STREAM_FORMS(fread, fwrite, fgets, fputs, fgetws)
STREAM_FORMS(fread_unlocked, fwrite_unlocked, fgets_unlocked, fputs_unlocked, fgetws_unlocked)
CHECKED(int, puts, (const char *from), (from), READS_STRING(from), )
CHECKED(int, fputws, (const wchar_t *from, FILE *file), (from, file), READS_STRING(from), )
CHECKED(char *, gets, (char *to), (to), , if (result) WRITES_STRING(to))
CHECKED(ssize_t, getline, (char **line, size_t *n, FILE *file), (line, n, file), , if (result >= 0) WRITES(*line, (size_t)result + 1))
CHECKED(ssize_t, getdelim, (char **line, size_t *n, int end, FILE *file), (line, n, end, file), , if (result >= 0) WRITES(*line, (size_t)result + 1))
CHECKED(FILE *, fopen, (const char *path, const char *mode), (path, mode), READS_STRING(path); READS_STRING(mode), )
CHECKED(FILE *, fopen64, (const char *path, const char *mode), (path, mode), READS_STRING(path); READS_STRING(mode), )

CHECKED(ssize_t, read, (int fd, char *to, size_t n), (fd, to, n), , WRITES_RESULT(to, n))
CHECKED_AS("read", ssize_t, __read_chk, (int fd, char *to, size_t n, size_t room), (fd, to, n, room), if (n > room) WRITES(to, n), WRITES_RESULT(to, n))
CHECKED(ssize_t, write, (int fd, const char *from, size_t n), (fd, from, n), , READS_RESULT(from))
CHECKED(ssize_t, readv, (int fd, const struct iovec *v, int n), (fd, v, n), , check_vectors(v, (size_t)n, result, true, caller))
CHECKED(ssize_t, writev, (int fd, const struct iovec *v, int n), (fd, v, n), , check_vectors(v, (size_t)n, result, false, caller))
POSITIONED_FORMS(pread, pwrite, preadv, pwritev, preadv2, pwritev2)
POSITIONED_FORMS(pread64, pwrite64, preadv64, pwritev64, preadv64v2, pwritev64v2)

CHECKED(ssize_t, recv, (int fd, char *to, size_t n, int flags), (fd, to, n, flags), , RECEIVES(to, n, flags))
CHECKED_AS("recv", ssize_t, __recv_chk, (int fd, char *to, size_t n, size_t room, int flags), (fd, to, n, room, flags), if (n > room) WRITES(to, n), RECEIVES(to, n, flags))
CHECKED(ssize_t, recvfrom, (int fd, char *to, size_t n, int flags, void *peer, socklen_t *size), (fd, to, n, flags, peer, size), , RECEIVES(to, n, flags))
CHECKED_AS("recvfrom", ssize_t, __recvfrom_chk, (int fd, char *to, size_t n, size_t room, int flags, void *peer, socklen_t *size), (fd, to, n, room, flags, peer, size), if (n > room) WRITES(to, n), RECEIVES(to, n, flags))
CHECKED(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags), , check_message(message, flags & MSG_TRUNC ? -1 : result, true, caller))
CHECKED(int, recvmmsg, (int fd, struct mmsghdr *messages, unsigned n, int flags, void *timeout), (fd, messages, n, flags, timeout), , check_messages(messages, flags & MSG_TRUNC ? 0 : result, true, caller))
CHECKED(ssize_t, send, (int fd, const char *from, size_t n, int flags), (fd, from, n, flags), , READS_RESULT(from))
CHECKED(ssize_t, sendto, (int fd, const char *from, size_t n, int flags, const void *peer, socklen_t size), (fd, from, n, flags, peer, size), , READS_RESULT(from))
CHECKED(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags), , check_message(message, result, false, caller))
CHECKED(int, sendmmsg, (int fd, struct mmsghdr *messages, unsigned n, int flags), (fd, messages, n, flags), , check_messages(messages, result, false, caller))
// clang-format on
