/* arch/cpu.h: the single instructions that portable code needs. They are inline, because fast paths
 * use them, and any thread or signal handler may call them. Each architecture defines:
 *
 *   CPU_ADDRESS_BITS      The most bits that an address of the program's may have.
 *   CPU_PAGE_BYTES        The size of a page. It may be known only at run time.
 *   CPU_HEAP_BEGIN, CPU_FAKE_STACKS_BEGIN
 *                         Addresses that the kernel leaves free; see os/address_map.h.
 *   CPU_RED_ZONE_BYTES    The bytes below the stack pointer that a function may use.
 *   CPU_CALLEE_SAVED      The DWARF numbers of the registers that a call preserves.
 *   CPU_SAVED_REGISTERS   The length of that list.
 *   CPU_FRAME_POINTER     The DWARF number of the frame pointer.
 *   CPU_FRAME_TOP_BYTES   The most bytes that a function keeps above its frame record.
 *   CPU_UNWINDER_CALLS_MEMCPY
 *                         Is 1 if libgcc reads saved registers with memcpy, and not inline.
 *   cpu_escape, CPU_SET_ESCAPE, CPU_ESCAPE
 *                         Do the work of jmp_buf, _setjmp and _longjmp without calling libc.
 *   cpu_code_address      Returns a saved return address without its authentication code.
 *   cpu_first_set_byte    Returns the index of a vector's first byte that is 0xff, or 16. The
 *                         others must be 0.
 *   cpu_pause             Tells the processor that this thread is spinning on a lock.
 *   cpu_cycles            Returns a counter that changes quickly enough to seed random numbers.
 *   cpu_hold_in_register  Returns its argument, which is in a register at that point. The compiler
 *                         moves no access to memory across the call.
 *   cpu_copy, cpu_fill    Do the work of memcpy and memset without calling libc.
 *   cpu_zero_bytes_acquire
 *                         Returns a bit for each of 64 bytes, which is set if the byte is 0. Each
 *                         is read as by an atomic acquire load. They must be aligned to 16. */
#pragma once
typedef signed char __attribute__((vector_size(16), aligned(1), may_alias)) cpu_vector;

#ifdef __x86_64__
#include "arch/x86_64/cpu.h"
#elif defined(__aarch64__)
#include "arch/aarch64/cpu.h"
#else
#error "vptrsan has not been ported to this architecture"
#endif
