#include "paths.h"
void openAsset(int depth) {
  if (depth > maxPathDepth) throw PathError("too deep");
}
