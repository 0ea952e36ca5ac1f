/* arch/aarch64/empty_function.c: recognises the machine code of a function that does nothing. */
#include "arch/empty_function.h"

/* The code is `ret`. `bti c` may come first, and then a move of 0 into w0 or x0. */
bool empty_function_is_at(const void *function) {
  const uint32_t bti = 0xd503245f, move_0 = 0x52800000, move_zero_register = 0x2a1f03e0,
                 ret = 0xd65f03c0;
  const uint32_t without_width = INT32_MAX, *code = function;
  code += *code == bti;
  code += (*code & without_width) == move_0 || (*code & without_width) == move_zero_register;
  return *code == ret;
}
