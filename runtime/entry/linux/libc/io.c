/* entry/linux/libc/io.c: range checks for streams, and for input from descriptors and sockets. */
#include "entry/linux/libc/transfer.h"
#include "os/linux/syscall.h"
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>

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

static size_t address_size(int family) {
  return family == AF_INET    ? sizeof(struct in_addr)
         : family == AF_INET6 ? sizeof(struct in6_addr)
                              : 0;
}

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

_Noreturn void __chk_fail(void);

/* Defines fgets or a relative. Its `_chk` variant would abort on a long line before any report, so
 * that interceptor calls the plain function, checks, and then aborts as libc would have. */
#define LINE_FORMS(T, name)                                                                        \
  CHECKED(T *, name, (T * to, int n, FILE *file), (to, n, file), , if (result) WRITES_STRING(to))  \
  REPLACE(T *, __##name##_chk, (T * to, size_t room, int n, FILE *file)) {                         \
    const struct caller caller = CALLER(#name);                                                    \
    if (!REAL(name)(to, n, file))                                                                  \
      return NULL;                                                                                 \
    WRITES_STRING(to);                                                                             \
    if (LENGTH(to) >= room)                                                                        \
      __chk_fail();                                                                                \
    return to;                                                                                     \
  }

/* Defines the stream functions that libc also has in an `_unlocked` form. */
#define STREAM_FORMS(fread, fwrite, fgets, fputs, fgetws, fputws)                                  \
  INTERCEPT(size_t, fread, (char *to, size_t size, size_t n, FILE *file)) {                        \
    const struct caller caller = CALLER(#fread);                                                   \
    size_t result = REAL(fread)(to, size, n, file);                                                \
    WRITES(to, (result * size));                                                                   \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(size_t, __##fread##_chk, (char *to, size_t room, size_t size, size_t n, FILE *file)) { \
    const struct caller caller = CALLER(#fread);                                                   \
    CLAIMS(to, (size * n));                                                                        \
    size_t result = REAL(__##fread##_chk)(to, room, size, n, file);                                \
    WRITES(to, (result * size));                                                                   \
    return result;                                                                                 \
  }                                                                                                \
  INTERCEPT(size_t, fwrite, (const char *from, size_t size, size_t n, FILE *file)) {               \
    const struct caller caller = CALLER(#fwrite);                                                  \
    READS(from, (size * n));                                                                       \
    return REAL(fwrite)(from, size, n, file);                                                      \
  }                                                                                                \
  LINE_FORMS(char, fgets)                                                                          \
  LINE_FORMS(wchar_t, fgetws)                                                                      \
  CHECKED(int, fputs, (const char *from, FILE *file), (from, file), READS_STRING(from), )          \
  CHECKED(int, fputws, (const wchar_t *from, FILE *file), (from, file), READS_STRING(from), )

#define OPENS                                                                                      \
  READS_STRING(path);                                                                              \
  READS_STRING(mode)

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

STREAM_FORMS(fread, fwrite, fgets, fputs, fgetws, fputws)
STREAM_FORMS(fread_unlocked, fwrite_unlocked, fgets_unlocked, fputs_unlocked, fgetws_unlocked,
             fputws_unlocked)
CHECKED(int, puts, (const char *from), (from), READS_STRING(from), )
CHECKED(char *, gets, (char *to), (to), , if (result) WRITES_STRING(to))

INTERCEPT(ssize_t, getline, (char **line, size_t *n, FILE *file)) {
  const struct caller caller = CALLER("getline");
  WRITES(line, 1);
  WRITES(n, 1);
  ssize_t result = REAL(getline)(line, n, file);
  if (result >= 0)
    WRITES(*line, (size_t)result + 1);
  return result;
}

INTERCEPT(ssize_t, getdelim, (char **line, size_t *n, int end, FILE *file)) {
  const struct caller caller = CALLER("getdelim");
  WRITES(line, 1);
  WRITES(n, 1);
  ssize_t result = REAL(getdelim)(line, n, end, file);
  if (result >= 0)
    WRITES(*line, (size_t)result + 1);
  return result;
}

/* In optimised code, libc's header turns getline into this call. */
INTERCEPT(ssize_t, __getdelim, (char **line, size_t *n, int end, FILE *file)) {
  const struct caller caller = CALLER("getline");
  WRITES(line, 1);
  WRITES(n, 1);
  ssize_t result = REAL(__getdelim)(line, n, end, file);
  if (result >= 0)
    WRITES(*line, (size_t)result + 1);
  return result;
}

CHECKED(FILE *, fopen, (const char *path, const char *mode), (path, mode), OPENS, )
CHECKED(FILE *, fopen64, (const char *path, const char *mode), (path, mode), OPENS, )

INTERCEPT(FILE *, freopen, (const char *path, const char *mode, FILE *file)) {
  const struct caller caller = CALLER("freopen");
  OPENS;
  return REAL(freopen)(path, mode, file);
}

INTERCEPT(FILE *, freopen64, (const char *path, const char *mode, FILE *file)) {
  const struct caller caller = CALLER("freopen64");
  OPENS;
  return REAL(freopen64)(path, mode, file);
}

CHECKED(FILE *, popen, (const char *path, const char *mode), (path, mode), OPENS, )
CHECKED(FILE *, fdopen, (int fd, const char *mode), (fd, mode), READS_STRING(mode), )

INTERCEPT(FILE *, open_memstream, (char **text, size_t *size)) {
  const struct caller caller = CALLER("open_memstream");
  WRITES(text, 1);
  WRITES(size, 1);
  return REAL(open_memstream)(text, size);
}

INTERCEPT(int, setvbuf, (FILE * file, char *to, int mode, size_t n)) {
  const struct caller caller = CALLER("setvbuf");
  WRITES(to, to && mode != _IONBF ? n : 0);
  return REAL(setvbuf)(file, to, mode, n);
}

/* These two return nothing. */
CHECKED(long, setbuffer, (FILE * file, char *to, size_t n), (file, to, n), WRITES(to, to ? n : 0), )
CHECKED(long, setbuf, (FILE * file, char *to), (file, to), WRITES(to, to ? BUFSIZ : 0), )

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

INTERCEPT(int, getnameinfo,
          (const void *address, socklen_t size, char *host, socklen_t host_size, char *service,
           socklen_t service_size, int flags)) {
  const struct caller caller = CALLER("getnameinfo");
  int result = REAL(getnameinfo)(address, size, host, host_size, service, service_size, flags);
  if (!result && host && host_size)
    WRITES_STRING(host);
  if (!result && service && service_size)
    WRITES_STRING(service);
  return result;
}

INTERCEPT(int, getaddrinfo,
          (const char *host, const char *service, const struct addrinfo *hints,
           struct addrinfo **to)) {
  const struct caller caller = CALLER("getaddrinfo");
  READS_STRING(host);
  READS_STRING(service);
  READS(hints, hints != NULL);
  int result = REAL(getaddrinfo)(host, service, hints, to);
  WRITES(to, !result);
  return result;
}

CHECKED(unsigned, if_nametoindex, (const char *name), (name), READS_STRING(name), )

INTERCEPT(char *, inet_ntop, (int family, const char *from, char *to, socklen_t n)) {
  const struct caller caller = CALLER("inet_ntop");
  READS(from, address_size(family));
  char *result = REAL(inet_ntop)(family, from, to, n);
  if (result)
    WRITES_STRING(to);
  return result;
}

INTERCEPT(int, inet_pton, (int family, const char *from, char *to)) {
  const struct caller caller = CALLER("inet_pton");
  READS_STRING(from);
  int result = REAL(inet_pton)(family, from, to);
  WRITES(to, result > 0 ? address_size(family) : 0);
  return result;
}

INTERCEPT(int, inet_aton, (const char *from, struct in_addr *to)) {
  const struct caller caller = CALLER("inet_aton");
  READS_STRING(from);
  int result = REAL(inet_aton)(from, to);
  WRITES(to, result && to);
  return result;
}

INTERCEPT(char *, if_indextoname, (unsigned index, char *to)) {
  const struct caller caller = CALLER("if_indextoname");
  char *result = REAL(if_indextoname)(index, to);
  if (result)
    WRITES_STRING(to);
  return result;
}
