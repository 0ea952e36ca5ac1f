/* entry/linux/fork.h: keeps the heap library's state consistent across fork. */
#pragma once

/* Registers the fork handlers, unless that has been done. */
void fork_start(void);
