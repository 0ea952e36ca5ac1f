/* tool/machine.h: what the tool knows of the processor that it was built for. A core file keeps a
 * thread's pointer at MACHINE_THREAD_OFFSET in a note of the type MACHINE_THREAD_NOTE. */
#pragma once
#include <elf.h>
#include <stddef.h>

#ifdef __aarch64__
#define MACHINE_NAME "AArch64"
enum { MACHINE_ELF = EM_AARCH64, MACHINE_THREAD_NOTE = NT_ARM_TLS, MACHINE_THREAD_OFFSET = 0 };

static inline void machine_set_thread_pointer(uintptr_t pointer) {
  __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
}
#else
#include <asm/prctl.h>
#include <sys/procfs.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

#define MACHINE_NAME "x86-64"
enum { MACHINE_ELF = EM_X86_64, MACHINE_THREAD_NOTE = NT_PRSTATUS };
enum {
  MACHINE_THREAD_OFFSET = offsetof(prstatus_t, pr_reg) + offsetof(struct user_regs_struct, fs_base)
};

static inline void machine_set_thread_pointer(uintptr_t pointer) {
  syscall(SYS_arch_prctl, ARCH_SET_FS, pointer);
}
#endif
