/* entry/heap/fork.h: keeps the heap library's state consistent across fork. */
#pragma once

/* Registers the fork handlers. The library's constructor calls it once. */
void fork_start(void);
