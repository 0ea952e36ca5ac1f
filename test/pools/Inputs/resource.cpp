#include <vptrsan/memory_resource.h>

int main() {
  char arena[64];
  std::pmr::monotonic_buffer_resource upstream(arena, sizeof arena);
  vptrsan::checking_resource checked(&upstream, "frame", 8);
  return checked.allocate(sizeof arena, 1) != arena;
}
