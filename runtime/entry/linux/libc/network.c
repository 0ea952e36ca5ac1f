/* entry/linux/libc/network.c: range checks for the conversions of network names and addresses. */
#include "entry/linux/libc/checked.h"
#include <netdb.h>
#include <netinet/in.h>

static size_t address_size(int family) {
  return family == AF_INET    ? sizeof(struct in_addr)
         : family == AF_INET6 ? sizeof(struct in6_addr)
                              : 0;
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
