/* arch/x86_64/empty_function.c: recognises the machine code of a function that does nothing. */
#include "arch/empty_function.h"

/* The code is `ret`, or `xor eax, eax` followed by `ret`. */
bool empty_function_is_at(const void *function) {
  const unsigned char *code = function;
  return code[code[0] == 0x31 && code[1] == 0xc0 ? 2 : 0] == 0xc3;
}
