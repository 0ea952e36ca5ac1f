// Identical copies of a vtable and a constant are in the program and in a library; the loader picks one.
// KIND: none
#include "paths.h"
void openAsset(int depth);

int main() {
  try {
    openAsset(40);
  } catch (const PathError &error) {
    return error.code() != 32;
  }
  return 1;
}
