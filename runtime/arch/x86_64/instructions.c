/* arch/x86_64/instructions.c: recognises x86-64 machine code. */
#include "arch/instructions.h"
#include "base/bytes.h"

/* The search covers this many bytes, which leaves room for setting up arguments. */
enum { REACH = 40 };
enum { REX_W = 0x48, NO_REGISTER = 8 };
enum { OPCODE_LOAD = 0x8b, OPCODE_INDIRECT = 0xff, INDIRECT_CALL = 2, INDIRECT_JUMP = 4 };

/* These three decode the fields of a ModRM byte. */
static bool names_memory(uint8_t modrm) { return modrm >> 6 != 3; }
static unsigned register_of(uint8_t modrm) { return modrm >> 3 & 7; }
static unsigned base_of(uint8_t modrm) { return modrm & 7; }

bool instructions_call_through_table(uintptr_t pc, address_test *is_readable) {
  const uint8_t *const code = (const uint8_t *)pc;
  if (!is_readable(pc) || !is_readable(pc + REACH) || (code[0] & 0xf8) != REX_W ||
      code[1] != OPCODE_LOAD)
    return false;
  const unsigned table = register_of(code[2]);
  unsigned function = NO_REGISTER; /* Unoptimised code loads the slot into a register first. */
  for (const uint8_t *at = code + 3; at < code + REACH; at++) {
    const bool reads_table = names_memory(at[1]) && base_of(at[1]) == table;
    if (at[0] == OPCODE_LOAD && reads_table)
      function = register_of(at[1]);
    if (at[0] == OPCODE_INDIRECT &&
        (register_of(at[1]) == INDIRECT_CALL || register_of(at[1]) == INDIRECT_JUMP) &&
        (reads_table || (!names_memory(at[1]) && base_of(at[1]) == function)))
      return true;
  }
  return false;
}

/* Returns the target of an instruction whose last four bytes, before `end`, are a relative
 * address. */
static uintptr_t target_of(uintptr_t end) {
  return end + (uintptr_t)(int32_t)*(const loose_u32 *)(end - sizeof(int32_t));
}

static uintptr_t read_word(address_test *is_readable, uintptr_t address) {
  return is_readable(address) ? word_at(address) : 0;
}

uintptr_t instructions_callee(uintptr_t return_address, address_test *is_readable,
                              address_test *is_in_module) {
  enum { CALL = 0xe8, CALL_BY_SLOT = 0x15ff, JUMP_BY_SLOT = 0x25ff, BY_SLOT_BYTES = 6 };
  static const uint32_t endbr64 = 0xfa1e0ff3;
  const uint16_t opcode = (uint16_t)read_word(is_readable, return_address - BY_SLOT_BYTES);
  if (opcode == CALL_BY_SLOT)
    return read_word(is_readable, target_of(return_address));
  if (opcode >> 8 != CALL)
    return 0;
  uintptr_t stub = target_of(return_address);
  if (!is_in_module(stub)) /* What looked like the opcode was part of an earlier instruction. */
    return 0;
  if ((uint32_t)read_word(is_readable, stub) == endbr64)
    stub += sizeof endbr64;
  return (uint16_t)read_word(is_readable, stub) == JUMP_BY_SLOT
             ? read_word(is_readable, target_of(stub + BY_SLOT_BYTES))
             : stub;
}
