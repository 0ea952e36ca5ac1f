/* arch/aarch64/instructions.c: recognises AArch64 machine code. */
#include "arch/instructions.h"
#include "base/bytes.h"

/* The search covers this many instructions, which leaves room for setting up arguments. */
enum { REACH = 10, NO_REGISTER = 32, ADRP_PAGE_BYTES = 4096 };

static unsigned target_register(uint32_t code) { return code % 32; }
static unsigned base_register(uint32_t code) { return code / 32 % 32; }
/* This is `ldr xT, [xN, #offset]`. */
static bool is_load(uint32_t code) { return code >> 22 == 0x3e5; }
static size_t offset_of_load(uint32_t code) { return (code >> 10 & 0xfff) * sizeof(uint64_t); }
/* This is `br xN` or `blr xN`. */
static bool is_indirect_branch(uint32_t code) { return (code & 0xffdffc1f) == 0xd61f0000; }
static bool is_call(uint32_t code) { return code >> 26 == 0x25; }
static bool is_adrp(uint32_t code) { return (code & 0x9f000000) == 0x90000000; }

/* Returns the signed number in the low `bits` bits of `field`. */
static uintptr_t signed_field(uint32_t field, unsigned bits) {
  return (uintptr_t)((int64_t)((uint64_t)field << (64 - bits)) >> (64 - bits));
}

bool instructions_call_through_table(uintptr_t pc, address_test *is_readable) {
  const uint32_t *const code = (const uint32_t *)pc;
  if (!is_readable(pc) || !is_readable((uintptr_t)(code + REACH)) || !is_load(code[0]))
    return false;
  unsigned function = NO_REGISTER;
  for (const uint32_t *at = code + 1; at < code + REACH; at++) {
    if (is_load(*at) && base_register(*at) == target_register(code[0]))
      function = target_register(*at);
    if (is_indirect_branch(*at))
      return base_register(*at) == function;
  }
  return false;
}

/* An entry of the PLT is `adrp x16` and then `ldr x17, [x16, #offset]`. `bti c` may come first. */
uintptr_t instructions_callee(uintptr_t return_address, address_test *is_readable,
                              address_test *is_in_module) {
  const uint32_t bti = 0xd503245f, *const call = (const uint32_t *)return_address - 1;
  if (!is_readable((uintptr_t)call) || !is_call(*call))
    return 0;
  const uintptr_t target = (uintptr_t)call + signed_field(*call, 26) * sizeof *call;
  if (!is_in_module(target) || !is_readable(target + sizeof *call))
    return 0;
  const uint32_t *const stub = (const uint32_t *)target + (*(const uint32_t *)target == bti);
  if (!is_adrp(stub[0]) || target_register(stub[0]) != 16 || !is_load(stub[1]) ||
      target_register(stub[1]) != 17)
    return target;
  const uintptr_t pages = signed_field((stub[0] >> 5 << 2) | (stub[0] >> 29 & 3), 21);
  const uintptr_t slot =
      ((uintptr_t)stub / ADRP_PAGE_BYTES + pages) * ADRP_PAGE_BYTES + offset_of_load(stub[1]);
  return is_readable(slot) ? word_at(slot) : 0;
}
