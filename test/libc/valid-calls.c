// Legal calls that a careless check would trip over.
// RUN: %vptrsan_cc -O1 -w -pthread %s -o %t && %t | FileCheck %s
#define _GNU_SOURCE
#include <printf.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

// %b takes a pointer and a length here.
static int print_bytes(FILE *file, const struct printf_info *info, const void *const *arguments) {
  return (int)fwrite(*(void *const *)arguments[0], 1, *(const int *)arguments[1], file);
}

static int describe_bytes(const struct printf_info *info, size_t room, int *types, int *sizes) {
  if (room > 1) types[0] = PA_POINTER, types[1] = PA_INT;
  return 2;
}

static int ends[2];

static void *free_jobs(void *unused) {
  for (void *job; read(ends[0], (void *)&job, sizeof job) == sizeof job;) free(job);
  return NULL;
}

// The reader may free each job before the call that sends it has returned.
static void hand_over_jobs(void) {
  pthread_t reader;
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  pthread_create(&reader, NULL, free_jobs, NULL);
  for (int i = 0; i < 20000; i++) {
    void **job = (void **)malloc(sizeof *job);
    *job = (void *)job;
    i % 2 ? write(ends[1], *job, sizeof *job) : send(ends[1], *job, sizeof *job, 0);
  }
  close(ends[1]);
  pthread_join(reader, NULL);
}

enum {
  LONG_BYTES = 1 << 20
};

static void *free_long_jobs(void *unused) {
  static char rest[LONG_BYTES];
  for (void *job; recv(ends[0], (void *)&job, sizeof job, MSG_WAITALL) == sizeof job;) {
    free(job);
    recv(ends[0], rest, sizeof rest, MSG_WAITALL);
  }
  return NULL;
}

// The socket holds less than a message, so each job is sure to be freed while its call still runs.
static void hand_over_long_jobs(void) {
  static char padding[LONG_BYTES];
  pthread_t worker;
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  pthread_create(&worker, NULL, free_long_jobs, NULL);
  for (int i = 0; i < 3; i++) {
    void **job = (void **)malloc(sizeof *job);
    *job = (void *)job;
    struct iovec parts[] = {{*job, sizeof *job}, {padding, sizeof padding}};
    struct mmsghdr message = {{.msg_iov = parts, .msg_iovlen = 2}};
    i == 0 ? writev(ends[1], parts, 2) : i == 1 ? sendmsg(ends[1], &message.msg_hdr, 0)
                                                : sendmmsg(ends[1], &message, 1, 0);
  }
  const struct msghdr wild = {.msg_iov = (struct iovec *)16, .msg_iovlen = 1};
  printf("wild %zd %zd\n", sendmsg(ends[1], (struct msghdr *)16, 0), sendmsg(ends[1], &wild, 0));
  close(ends[1]);
  pthread_join(worker, NULL);
}

int main(void) {
  register_printf_specifier('b', print_bytes, describe_bytes);
  printf("%b for %s\n", "abcdef", 3, "peer"); // CHECK: abc for peer
  hand_over_jobs();
  hand_over_long_jobs(); // CHECK: wild -1 -1

  // No fork handler runs in this child.
  if (!_Fork()) _exit(signal(SIGSEGV, SIG_IGN) != SIG_DFL || signal(SIGSEGV, SIG_DFL) != SIG_IGN);
  int status;
  wait(&status);
  printf("child %d\n", status); // CHECK: child 0
}
