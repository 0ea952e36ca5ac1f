// Reads memory that it has poisoned for AddressSanitizer, or shifts too far.
#include <sanitizer/asan_interface.h>

char arena[64];

int main(int argc, char **argv) {
  ASAN_POISON_MEMORY_REGION(arena, sizeof arena);
  return argv[1][0] == 'p' ? arena[argc] : 1 << (argc * 20);
}
