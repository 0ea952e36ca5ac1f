/* os/inspect_format.h: how `vptrsan inspect` and the runtime talk. Both compile it.
 *
 * The tool queues INSPECT_SIGNAL for one thread. That thread's handler stops the others for as long
 * as it takes to fork. The child examines its copy of the memory, writes one JSON object to
 * INSPECT_DESCRIPTOR, and takes a name by which the tool finds it. The tool reads the descriptor in
 * the child's table of files, kills the child, and sends a request with the token 0 to have it
 * reaped. The kernel allows each of those steps only to the program's own user and to root. */
#pragma once
#include <stdint.h>

/* glibc reserves this signal for setuid, so no program uses it. */
enum { INSPECT_SIGNAL = 33, INSPECT_DESCRIPTOR = 3, INSPECT_FORMAT_VERSION = 1 };
/* A request has this si_code, which neither the kernel nor glibc gives to any signal. */
enum { INSPECT_CODE = -0x7670 };
/* The child ends by itself after this long. */
enum { INSPECT_SECONDS = 600 };

/* A process that answers has a mapping with this name. */
#define INSPECT_MARK "vptrsan-inspect-1"
/* The child's name is one of these and then the token, as 7 hexadecimal digits. */
#define INSPECT_WORKING "vptrsan?"
#define INSPECT_READY "vptrsan:"
enum { INSPECT_TOKEN_BITS = 28 };

/* A request starts where a siginfo_t has si_pid. */
struct inspect_request {
  uint32_t token;
  /* The system call that the tool has seen the thread sleep in. `pc` is 0 if it could see none. */
  uint32_t call_number;
  uint64_t first_argument, stack_pointer, pc;
};
