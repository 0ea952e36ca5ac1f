/* tool/preload.h: names the heap library in a way that LD_PRELOAD can hold. */
#pragma once

/* Returns an absolute path to the heap library, which the caller frees. If the real path holds a
 * character that is special to the dynamic loader, the result leads through a link in
 * $TMPDIR/vptrsan-UID. The link is never removed, because children may outlive the program. Ends
 * the process on failure. */
char *preload_heap_library(void);
