/* arch/cpu.h: the single instructions that portable code needs. They are inline, because fast paths
 * use them, and any thread or signal handler may call them. Each architecture defines:
 *
 *   CPU_RED_ZONE_BYTES    The bytes below the stack pointer that a function may use.
 *   CPU_CALLEE_SAVED      The DWARF numbers of the registers that a call preserves.
 *   CPU_SAVED_REGISTERS   The length of that list.
 *   cpu_pause             Tells the processor that this thread is spinning on a lock.
 *   cpu_cycles            Returns a counter that changes quickly enough to seed random numbers.
 *   cpu_hold_in_register  Returns its argument, which is in a register at that point. The compiler
 *                         moves no access to memory across the call.
 *   cpu_copy, cpu_fill    Do the work of memcpy and memset without calling libc.
 *   cpu_zero_bytes_acquire
 *                         Returns a bit for each of 64 bytes, which is set if the byte is 0. Each
 *                         is read as by an atomic acquire load. They must be aligned to 16. */
#pragma once
#ifdef __x86_64__
#include "arch/x86_64/cpu.h"
#else
#error "vptrsan has not been ported to this architecture"
#endif
