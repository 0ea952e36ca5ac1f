/* os/snapshot.h: answers the requests of `vptrsan inspect`, by making a copy of the process in
 * which the work is done. os/inspect_format.h describes the exchange. */
#pragma once
#include "base/text.h"

/* `handler` runs in a signal handler, with all signals blocked. */
typedef void snapshot_handler(uint32_t token);

/* Makes the process answer requests. Call it once, at start-up. */
void snapshot_start(snapshot_handler *handler) CORE_API(snapshot_start);
/* glibc takes the signal over when it creates its first thread, so call this after it may have. */
void snapshot_keep_listening(void) CORE_API(snapshot_keep_listening);

/* Forks, without running fork handlers. Returns true in the copy, which has none of the program's
 * files, and which the program's own calls of wait do not see. */
bool snapshot_fork(uint32_t token) CORE_API(snapshot_fork);
/* The copy calls this with its answer. It waits to be read, and ends. */
_Noreturn void snapshot_answer(uint32_t token, struct slice answer) CORE_API(snapshot_answer);
