// A harness in which the first byte of the input picks the bug.
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdlib.h>

static char *volatile block;
static volatile char sink;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size) return 0;
  block = static_cast<char *>(malloc(data[0] == 'M' ? 64 << 20 : 16));
  if (data[0] == 'O') sink = static_cast<char>(data[size]);
  if (data[0] == 'P') __asan_poison_memory_region(block, 16);
  if (data[0] == 'N') block = nullptr;
  while (data[0] == 'T') sink = 0;
  sink = block[0];
  if (data[0] != 'L') free(block);
  if (data[0] == 'F') sink = block[0];
  block = nullptr;
  return 0;
}
