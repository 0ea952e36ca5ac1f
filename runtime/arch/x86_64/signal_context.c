/* arch/x86_64/signal_context.c: the registers of a signal context and of a system call, for Linux
 * on x86-64. */
#include "arch/signal_context.h"
#include "base/bytes.h"
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

enum { OPCODE_SYSCALL = 0x050f, OPCODE_MOV_TO_EAX = 0xb8 };

/* Unwinders recognise a signal frame by these exact instructions, but only if no unwind table
 * covers the byte before them. The nop is that byte. */
__asm__(".pushsection .text\nnop\n.globl signal_context_return\n.hidden signal_context_return\n"
        "signal_context_return: movq $15, %rax\nsyscall\n.popsection");

static const greg_t *registers_of(const ucontext_t *context) { return context->uc_mcontext.gregs; }

struct interrupted_code signal_context_read(const void *context) {
  const greg_t *const registers = registers_of(context);
  return (struct interrupted_code){
      .pc = (uintptr_t)registers[REG_RIP],
      .stack_pointer = (uintptr_t)registers[REG_RSP],
      .result = registers[REG_RAX],
      .call = {.number = -1,
               .arguments = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                             registers[REG_R10], registers[REG_R8], registers[REG_R9]},
               .mask = ((const ucontext_t *)context)->uc_sigmask.__val[0]}};
}

void signal_context_set_result(void *context, long result) {
  ((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = result;
}

bool signal_context_follows_system_call(uintptr_t pc) {
  return *(const loose_u16 *)(pc - 2) == OPCODE_SYSCALL;
}

long signal_context_guess_call_number(const void *context) {
  const uint64_t code = word_at((uintptr_t)registers_of(context)[REG_RIP] - 8) >> 8;
  return (uint8_t)code == OPCODE_MOV_TO_EAX ? (long)(uint32_t)(code >> 8) : -1;
}

extern const char signal_context_unblocked[] __attribute__((visibility("hidden")));
extern const char signal_context_returned[] __attribute__((visibility("hidden")));

/* Between the two labels, rbx holds `call`, so that a handler can find it. */
NOINLINE long signal_context_make_call(struct system_call *call) {
  long result = SYS_rt_sigprocmask;
  __asm__ volatile(
      "mov %[how], %%edi\n lea %c[mask](%%rbx), %%rsi\n xor %%edx, %%edx\n"
      "mov $8, %%r10d\n syscall\n"
      "signal_context_unblocked:\n"
      "mov (%%rbx), %%rax\n mov 8(%%rbx), %%rdi\n mov 16(%%rbx), %%rsi\n"
      "mov 24(%%rbx), %%rdx\n mov 32(%%rbx), %%r10\n mov 40(%%rbx), %%r8\n"
      "mov 48(%%rbx), %%r9\n syscall\n"
      "signal_context_returned:"
      : "+a"(result)
      : "b"(call), [how] "i"(SIG_SETMASK), [mask] "i"(offsetof(struct system_call, mask))
      : "rdi", "rsi", "rdx", "r10", "r8", "r9", "rcx", "r11", "memory");
  return result;
}

struct system_call *signal_context_unfinished_call(const void *context) {
  const greg_t *const registers = registers_of(context);
  const char *const pc = (const char *)registers[REG_RIP];
  const bool is_unfinished = (pc >= signal_context_unblocked && pc < signal_context_returned) ||
                             (pc == signal_context_returned && registers[REG_RAX] == -EINTR);
  return is_unfinished ? (struct system_call *)registers[REG_RBX] : NULL;
}
