/* entry/linux/fork.h: keeps the heap library's state consistent across fork. */
#pragma once

/* Registers the fork handlers. Any thread may call it, and only the first call has an effect. */
void fork_start(void);
