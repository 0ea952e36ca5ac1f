/* entry/linux/libc/io.c: range checks for streams, and for what descriptors and sockets give. */
#include "entry/linux/libc/transfer.h"
#include "os/linux/syscall.h"
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>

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
  access_write(message->msg_control, control_size(message), NULL, caller);
}

/* The call replaces each room with its address's full size. The least room holds for them all. */
static size_t room_for_names(const struct mmsghdr *messages, size_t count) {
  count = min_size(count, IOV_MAX);
  size_t room = can_be_read(messages, count * sizeof *messages) ? SIZE_MAX : 0;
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

#define TRANSFERRED(buffer) transferred(buffer, n, result)

static size_t address_size(int family) {
  return family == AF_INET    ? sizeof(struct in_addr)
         : family == AF_INET6 ? sizeof(struct in6_addr)
                              : 0;
}

/* With MSG_TRUNC, a stream socket discards the data and needs no buffer. Any other gives the whole
 * length, and stores as much as fits. */
static bool discards(int fd, int flags) {
  int type = SOCK_STREAM;
  if (flags & MSG_TRUNC)
    SYSCALL(SYS_getsockopt, fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
  return flags & MSG_TRUNC && type == SOCK_STREAM;
}
#define RECEIVES(to, flags) WRITES(to, discards(fd, flags) ? 0 : min_size(TRANSFERRED(to), n))

/* The kernel gives an address's full size, even if it had room for only a part. */
#define NOTES_ROOM(to, size) const size_t given = (to) && (size) ? *(size) : 0
#define GETS_ADDRESS(to, size)                                                                     \
  if (result >= 0 && given) {                                                                      \
    WRITES(size, 1);                                                                               \
    WRITES(to, min_size(given, *(size)));                                                          \
  }

_Noreturn void __chk_fail(void);

/* The twin would abort in the middle of a long line, so the plain form does its work. */
#define LINE_FORMS(T, name)                                                                        \
  CHECKED(T *, name, (T * to, int n, FILE *file), (to, n, file), , if (result) WRITES_STRING(to))  \
  REPLACE(T *, __##name##_chk, (T * to, size_t room, int n, FILE *file)) {                         \
    const struct caller caller = {THIS_FRAME(), #name};                                            \
    if (!REAL(name)(to, n, file))                                                                  \
      return NULL;                                                                                 \
    WRITES_STRING(to);                                                                             \
    if (LENGTH(to) >= room)                                                                        \
      __chk_fail();                                                                                \
    return to;                                                                                     \
  }

#define STREAM_FORMS(fread, fwrite, fgets, fputs, fgetws, fputws)                                  \
  CHECKED(size_t, fread, (char *to, size_t size, size_t n, FILE *file), (to, size, n, file), ,     \
          WRITES(to, (result * size)))                                                             \
  CHECKED_AS(#fread, size_t, __##fread##_chk,                                                      \
             (char *to, size_t room, size_t size, size_t n, FILE *file),                           \
             (to, room, size, n, file), CLAIMS(to, (size * n)), WRITES(to, (result * size)))       \
  CHECKED(size_t, fwrite, (const char *from, size_t size, size_t n, FILE *file),                   \
          (from, size, n, file), READS(from, (size * n)), )                                        \
  LINE_FORMS(char, fgets)                                                                          \
  LINE_FORMS(wchar_t, fgetws)                                                                      \
  CHECKED(int, fputs, (const char *from, FILE *file), (from, file), READS_STRING(from), )          \
  CHECKED(int, fputws, (const wchar_t *from, FILE *file), (from, file), READS_STRING(from), )

#define GETS_LINE                                                                                  \
  if (result >= 0)                                                                                 \
  WRITES(*line, (size_t)result + 1)
#define OPENS                                                                                      \
  READS_STRING(path);                                                                              \
  READS_STRING(mode)

#define POSITIONED_FORMS(pread, preadv, preadv2)                                                   \
  FILLING(ssize_t, pread, (int fd, char *to, size_t n, off_t at), (fd, to, n, at), ,               \
          WRITES(to, TRANSFERRED(to)))                                                             \
  CHECKED(ssize_t, preadv, (int fd, const struct iovec *v, int n, off_t at), (fd, v, n, at), ,     \
          check_vectors(v, (size_t)n, result, caller))                                             \
  CHECKED(ssize_t, preadv2, (int fd, const struct iovec *v, int n, off_t at, int flags),           \
          (fd, v, n, at, flags), , check_vectors(v, (size_t)n, result, caller))

// clang-format off
STREAM_FORMS(fread, fwrite, fgets, fputs, fgetws, fputws)
STREAM_FORMS(fread_unlocked, fwrite_unlocked, fgets_unlocked, fputs_unlocked, fgetws_unlocked, fputws_unlocked)
CHECKED(int, puts, (const char *from), (from), READS_STRING(from), )
CHECKED(char *, gets, (char *to), (to), , if (result) WRITES_STRING(to))
CHECKED(ssize_t, getline, (char **line, size_t *n, FILE *file), (line, n, file), WRITES(line, 1); WRITES(n, 1), GETS_LINE)
CHECKED(ssize_t, getdelim, (char **line, size_t *n, int end, FILE *file), (line, n, end, file), WRITES(line, 1); WRITES(n, 1), GETS_LINE)
/* Optimised code has this in place of getline. */
CHECKED_AS("getline", ssize_t, __getdelim, (char **line, size_t *n, int end, FILE *file), (line, n, end, file), WRITES(line, 1); WRITES(n, 1), GETS_LINE)
CHECKED(FILE *, fopen, (const char *path, const char *mode), (path, mode), OPENS, )
CHECKED(FILE *, fopen64, (const char *path, const char *mode), (path, mode), OPENS, )
CHECKED(FILE *, freopen, (const char *path, const char *mode, FILE *file), (path, mode, file), OPENS, )
CHECKED(FILE *, freopen64, (const char *path, const char *mode, FILE *file), (path, mode, file), OPENS, )
CHECKED(FILE *, popen, (const char *path, const char *mode), (path, mode), OPENS, )
CHECKED(FILE *, fdopen, (int fd, const char *mode), (fd, mode), READS_STRING(mode), )
CHECKED(FILE *, open_memstream, (char **text, size_t *size), (text, size), WRITES(text, 1); WRITES(size, 1), )
CHECKED(int, setvbuf, (FILE *file, char *to, int mode, size_t n), (file, to, mode, n), WRITES(to, to && mode != _IONBF ? n : 0), )
/* These return nothing, and the table ignores what their result register holds. */
CHECKED(long, setbuffer, (FILE *file, char *to, size_t n), (file, to, n), WRITES(to, to ? n : 0), )
CHECKED(long, setbuf, (FILE *file, char *to), (file, to), WRITES(to, to ? BUFSIZ : 0), )

FILLING(ssize_t, read, (int fd, char *to, size_t n), (fd, to, n), , WRITES(to, TRANSFERRED(to)))
CHECKED(ssize_t, readv, (int fd, const struct iovec *v, int n), (fd, v, n), , check_vectors(v, (size_t)n, result, caller))
POSITIONED_FORMS(pread, preadv, preadv2)
POSITIONED_FORMS(pread64, preadv64, preadv64v2)

CHECKED(ssize_t, recv, (int fd, char *to, size_t n, int flags), (fd, to, n, flags), , RECEIVES(to, flags))
CHECKED_AS("recv", ssize_t, __recv_chk, (int fd, char *to, size_t n, size_t room, int flags), (fd, to, n, room, flags), CLAIMS(to, n), RECEIVES(to, flags))
CHECKED(ssize_t, recvfrom, (int fd, char *to, size_t n, int flags, char *peer, socklen_t *size), (fd, to, n, flags, peer, size), NOTES_ROOM(peer, size), RECEIVES(to, flags); GETS_ADDRESS(peer, size))
CHECKED_AS("recvfrom", ssize_t, __recvfrom_chk, (int fd, char *to, size_t n, size_t room, int flags, char *peer, socklen_t *size), (fd, to, n, room, flags, peer, size), CLAIMS(to, n); NOTES_ROOM(peer, size), RECEIVES(to, flags); GETS_ADDRESS(peer, size))
CHECKED(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags), const size_t given = can_be_read(message, sizeof *message) && message->msg_name ? message->msg_namelen : 0, check_message(message, discards(fd, flags) ? -1 : result, caller); GETS_ADDRESS((char *)message->msg_name, &message->msg_namelen))
CHECKED(int, recvmmsg, (int fd, struct mmsghdr *messages, unsigned n, int flags, void *timeout), (fd, messages, n, flags, timeout), const size_t room = room_for_names(messages, n), check_messages(messages, discards(fd, flags) ? 0 : result, room, caller))
CHECKED(int, accept, (int fd, char *peer, socklen_t *size), (fd, peer, size), NOTES_ROOM(peer, size), GETS_ADDRESS(peer, size))
CHECKED(int, accept4, (int fd, char *peer, socklen_t *size, int flags), (fd, peer, size, flags), NOTES_ROOM(peer, size), GETS_ADDRESS(peer, size))
CHECKED(int, getsockname, (int fd, char *to, socklen_t *size), (fd, to, size), NOTES_ROOM(to, size), GETS_ADDRESS(to, size))
CHECKED(int, getpeername, (int fd, char *to, socklen_t *size), (fd, to, size), NOTES_ROOM(to, size), GETS_ADDRESS(to, size))
CHECKED(int, getsockopt, (int fd, int level, int name, char *to, socklen_t *size), (fd, level, name, to, size), NOTES_ROOM(to, size), GETS_ADDRESS(to, size))
CHECKED(int, getnameinfo, (const void *address, socklen_t size, char *host, socklen_t host_size, char *service, socklen_t service_size, int flags), (address, size, host, host_size, service, service_size, flags), , if (!result && host && host_size) WRITES_STRING(host); if (!result && service && service_size) WRITES_STRING(service))
CHECKED(int, getaddrinfo, (const char *host, const char *service, const struct addrinfo *hints, struct addrinfo **to), (host, service, hints, to), READS_STRING(host); READS_STRING(service); READS(hints, hints != NULL), WRITES(to, !result))
CHECKED(unsigned, if_nametoindex, (const char *name), (name), READS_STRING(name), )
CHECKED(char *, inet_ntop, (int family, const char *from, char *to, socklen_t n), (family, from, to, n), READS(from, address_size(family)), if (result) WRITES_STRING(to))
CHECKED(int, inet_pton, (int family, const char *from, char *to), (family, from, to), READS_STRING(from), WRITES(to, result > 0 ? address_size(family) : 0))
CHECKED(int, inet_aton, (const char *from, struct in_addr *to), (from, to), READS_STRING(from), WRITES(to, result && to))
CHECKED(char *, if_indextoname, (unsigned index, char *to), (index, to), , if (result) WRITES_STRING(to))
// clang-format on
