/* entry/linux/libc/handles.c: checks that the FILE or DIR that a function is given is still open.
 */
#include "entry/linux/libc/checked.h"
#include "heap/heap.h"
#include <dirent.h>
#include <stdio.h>

/* Every result fits the register of a long, and every further argument too. */
#define TAKES_HANDLE(name) CHECKED(long, name, (void *handle), (handle), USES_HANDLE(handle), )
#define TAKES_HANDLE_FIRST(name)                                                                   \
  CHECKED(long, name, (void *handle, long a, long b), (handle, a, b), USES_HANDLE(handle), )
#define TAKES_HANDLE_LAST(name)                                                                    \
  CHECKED(long, name, (long a, void *handle), (a, handle), USES_HANDLE(handle), )
#define WITH_UNLOCKED(row, name) row(name) row(name##_unlocked)

/* libc keeps no frame pointers, so the stack that its own free records would lack the program. */
static void note_closed(const void *handle, const struct frame_record *frame) {
  struct block block;
  if (heap_find((uintptr_t)handle, &block) && !*block.state)
    heap_replace_trace(&block, depot_capture(frame, EVENT_FREE, 0));
}
#define CLOSES(name)                                                                               \
  CHECKED(int, name, (void *handle), (handle), USES_HANDLE(handle),                                \
          note_closed(handle, caller.frame))

CLOSES(fclose)
CLOSES(pclose)
WITH_UNLOCKED(TAKES_HANDLE, fflush)
WITH_UNLOCKED(TAKES_HANDLE, feof)
WITH_UNLOCKED(TAKES_HANDLE, ferror)
WITH_UNLOCKED(TAKES_HANDLE, clearerr)
WITH_UNLOCKED(TAKES_HANDLE, fileno)
WITH_UNLOCKED(TAKES_HANDLE, fgetc)
WITH_UNLOCKED(TAKES_HANDLE, getc)
WITH_UNLOCKED(TAKES_HANDLE, fgetwc)
WITH_UNLOCKED(TAKES_HANDLE, getwc)
WITH_UNLOCKED(TAKES_HANDLE_LAST, fputc)
WITH_UNLOCKED(TAKES_HANDLE_LAST, putc)
WITH_UNLOCKED(TAKES_HANDLE_LAST, fputwc)
WITH_UNLOCKED(TAKES_HANDLE_LAST, putwc)
TAKES_HANDLE_LAST(ungetc)
TAKES_HANDLE_LAST(ungetwc)
TAKES_HANDLE(ftell)
TAKES_HANDLE(ftello)
TAKES_HANDLE(ftello64)
TAKES_HANDLE(rewind)
TAKES_HANDLE(setlinebuf)
TAKES_HANDLE(flockfile)
TAKES_HANDLE(ftrylockfile)
TAKES_HANDLE(funlockfile)
TAKES_HANDLE_FIRST(fseek)
TAKES_HANDLE_FIRST(fseeko)
TAKES_HANDLE_FIRST(fseeko64)
TAKES_HANDLE_FIRST(fwide)

#define POSITIONING(name, check)                                                                   \
  CHECKED(int, name, (FILE * file, fpos_t * at), (file, at), USES_HANDLE(file); check(at, 1), )
POSITIONING(fgetpos, WRITES)
POSITIONING(fgetpos64, WRITES)
POSITIONING(fsetpos, READS)
POSITIONING(fsetpos64, READS)

CLOSES(closedir)
TAKES_HANDLE(readdir)
TAKES_HANDLE(readdir64)
TAKES_HANDLE(rewinddir)
TAKES_HANDLE(telldir)
TAKES_HANDLE(dirfd)
TAKES_HANDLE_FIRST(seekdir)

/* The entry is stored only as far as the end of its name. */
#define READING_DIRECTORY(name)                                                                    \
  INTERCEPT(int, name, (DIR * directory, struct dirent * to, struct dirent * *found)) {            \
    const struct caller caller = CALLER(#name);                                                    \
    USES_HANDLE(directory);                                                                        \
    WRITES(found, 1);                                                                              \
    int result = REAL(name)(directory, to, found);                                                 \
    WRITES((char *)to,                                                                             \
           !result && *found ? offsetof(struct dirent, d_name) + LENGTH(to->d_name) + 1 : 0);      \
    return result;                                                                                 \
  }
READING_DIRECTORY(readdir_r)
READING_DIRECTORY(readdir64_r)
