/* tool/preload.h: names the heap library in a way that LD_PRELOAD can hold. */
#pragma once

/* Returns an absolute path, which the caller frees. If the real one holds a character that the
 * dynamic loader treats specially, it leads through a link in $TMPDIR/vptrsan-UID. The link stays,
 * because children may outlive the program. Ends the process on failure. */
char *preload_heap_library(void);
