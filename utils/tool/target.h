/* tool/target.h: asks a running program to describe its heap. os/inspect_format.h, in the runtime,
 * describes the exchange. Both functions end the process with an error that names the cause, and
 * send nothing to a process that does not expect it. */
#pragma once
#include <jansson.h>
#include <sys/types.h>

/* Returns only if the process runs under vptrsan, and this user may inspect it. */
void target_require(pid_t pid);
/* Returns the process's answer, or null if it has ended. */
json_t *target_ask(pid_t pid);
