// A buffer is sized in bytes, and fread fills it with that many two-byte heights.
// KIND: heap-buffer-overflow
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  enum {
    COUNT = 40
  };
  short terrain[COUNT] = {7};
  FILE *file = tmpfile();
  fwrite(terrain, sizeof terrain, 1, file);
  rewind(file);

  short *heights = malloc(COUNT);
  size_t loaded = fread(heights, sizeof *heights, COUNT, file); // FAULT
  printf("%zu heights, first %d\n", loaded, heights[0]);
  free(heights);
  fclose(file);
  return 0;
}
