// The rows for streams, descriptors and sockets. The sockets are the test's own.
// RUN: %vptrsan_cxx -std=c++17 %s -o %t
// RUN: %t right
// RUN: env VPTRSAN_OPTIONS=symbolize=0 %t wrong
// RUN: env VPTRSAN_OPTIONS=symbolize=0:halt_on_vptr_write=1 %t vptr
#include "../support/rows.h"
#include <netdb.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>

static FILE *sink() { return fopen("/dev/null", "w"); }

static int file() {
  const int made = memfd_create("rows", 0);
  if (pwrite(made, "12345678", 8, 0) < 0) abort();
  return made;
}

// Returns one end of a socket pair, with 8 bytes waiting to be read.
static int connected() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) || bind(ends[0], static_cast<const sockaddr *>(memcpy(spare, "\1", 2)), 2) ||
      write(ends[0], "12345678", 8) < 0)
    abort();
  return ends[1];
}

// The kernel chooses this socket's name, in the abstract namespace.
static int listening() {
  const int server = socket(AF_UNIX, SOCK_STREAM, 0), client = socket(AF_UNIX, SOCK_STREAM, 0);
  sockaddr address = {AF_UNIX, ""};
  socklen_t size = sizeof address;
  if (bind(server, &address, 2) || listen(server, 1) || getsockname(server, &address, &size) || connect(client, &address, size)) abort();
  return server;
}

// The last five of eight bytes go through p.
static iovec *vectors() {
  static iovec two[2];
  two[0] = {spare, 3};
  two[1] = {p, 5};
  return two;
}

static mmsghdr *message() {
  static mmsghdr one;
  one.msg_hdr.msg_iov = vectors();
  one.msg_hdr.msg_iovlen = 2;
  return &one;
}

static void streams() {
  size_t size = 100;
  EACH("fread", "fread_unlocked") WRITES(name, 8, call(p, 2L, 50L, stream()));
  EACH("__fread_chk", "__fread_unlocked_chk") WRITES(name, 8, call(p, room, 2L, 4L, stream()));
  EACH("fwrite", "fwrite_unlocked") READS(name, "abc", call(p, 2L, 2L, sink()));
  EACH("fgets", "fgets_unlocked") WRITES(name, 9, call(p, 100, stream()));
  EACH("__fgets_chk", "__fgets_unlocked_chk") WRITES(name, 9, call(p, room, 100, stream()));
  EACH("fgetws", "fgetws_unlocked") WRITES(name, 36, call(p, 100, stream()));
  EACH("__fgetws_chk", "__fgetws_unlocked_chk") WRITES(name, 36, call(p, wide_room, 100, stream()));
  EACH("fputs", "fputs_unlocked", "puts") READS(name, "abc", call(p, sink()));
  EACH("fputws", "fputws_unlocked") READS(name, L"abc", call(p, sink()));
  WRITES("gets", 8, dup2(source(), 0), call(p));
  WRITES("getline", 9, call(&p, &size, stream()));
  EACH("getdelim", "__getdelim") WRITES(name, 5, call(&p, &size, '4', stream()));
  EACH("fopen", "fopen64", "freopen", "freopen64") READS(name, "/dev/null", call(p, "r", sink()));
  READS("popen", "true", call(p, "r"));
  WRITES("setvbuf", 200, call(sink(), p, _IOFBF, 200L));
  WRITES("setbuffer", 200, call(sink(), p, 200L));
  WRITES("setbuf", BUFSIZ, call(sink(), p));
}

static void descriptors() {
  WRITES("read", 8, call(source(), p, 100L));
  WRITES("__read_chk", 8, call(source(), p, 8L, room));
  EACH("pread", "pread64", "__pread_chk", "__pread64_chk") WRITES(name, 6, call(file(), p, 6L, 2L, room));
  EACH("write", "pwrite", "pwrite64") READS(name, "abc", call(file(), p, 4L, 0L));
  EACH("readv", "preadv", "preadv64", "preadv2", "preadv64v2") WRITES(name, 5, call(file(), vectors(), 2, 0L, 0));
  EACH("writev", "pwritev", "pwritev64", "pwritev2", "pwritev64v2") READS(name, "abcd", call(file(), vectors(), 2, 0L, 0));
  // The bad byte lies beyond the part that is checked before the call.
  static const char much[100000] = {};
  ROW("write", sizeof much, much, call(file(), p, sizeof much));
  ROW("writev", sizeof much, much, const iovec whole = {p, sizeof much}; call(file(), &whole, 1));
  // The kernel's refusal of a bad pointer still reaches the program.
  if (is_mode("right"))
    EACH("read", "write", "readv", "writev") WRITES(name, 1, if (call(file(), -16L, 1L) != -1) abort());
}

static void sockets() {
  socklen_t size = 100, two = 2;
  EACH("recv", "recvfrom") WRITES(name, 8, call(connected(), p, 100L, 0, nullptr, nullptr));
  EACH("__recv_chk", "__recvfrom_chk") WRITES(name, 8, call(connected(), p, 8L, room, 0, nullptr, nullptr));
  WRITES("recvfrom", 2, call(connected(), spare, 8L, 0, p, &two));
  WRITES("recv", 6, call(connected(), p, 6L, MSG_TRUNC));
  WRITES("recvmsg", 2, msghdr named = {p, 2}; call(connected(), &named, 0));
  WRITES("recvmsg", 5, call(connected(), message(), 0));
  WRITES("recvmmsg", 5, call(connected(), message(), 1, 0, nullptr));
  WRITES("recvmmsg", 2, mmsghdr named = {{p, 2}}; call(connected(), &named, 1, 0, nullptr));
  EACH("send", "sendto") READS(name, "abc", call(connected(), p, 4L, 0, nullptr, 0));
  READS("sendmsg", "abcd", call(connected(), message(), 0));
  READS("sendmmsg", "abcd", call(connected(), message(), 1, 0));
  EACH("accept", "accept4") WRITES(name, 2, call(listening(), p, &size, 0));
  EACH("getsockname", "getpeername") WRITES(name, 2, call(connected(), p, &two));
  WRITES("getsockopt", 4, call(connected(), SOL_SOCKET, SO_TYPE, p, &size));
  const sockaddr anywhere = {AF_INET, ""};
  WRITES("getnameinfo", 8, call(&anywhere, sizeof anywhere, p, 100, nullptr, 0, static_cast<long>(NI_NUMERICHOST)));
  WRITES("inet_ntop", 8, call(AF_INET, "\1\2\3\4", p, 100));
  WRITES("inet_pton", 16, call(AF_INET6, "::1", p));
  WRITES("inet_aton", 4, call("1.2.3.4", p));
  WRITES("if_indextoname", 3, call(1, p));
}

static void go_through_rows() {
  streams();
  descriptors();
  sockets();
}
