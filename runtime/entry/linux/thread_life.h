/* entry/linux/thread_life.h: sets up and cleans up what the heap library keeps for each thread.
 * Each function acts on the calling thread. */
#pragma once

/* Sets up the main thread. The library's constructor calls it once. */
void thread_life_begin_main(void);
/* Call this before each pthread_create. */
void thread_life_before_create(void);
/* Sets up a thread that pthread_create has started. */
void thread_life_begin(void);
/* Arranges for this thread's heap cache and fake stack to be given up when it ends. It also works
 * for a thread whose start the runtime did not see. */
void thread_life_arrange_cleanup(void);
