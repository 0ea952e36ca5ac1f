// An object in a monotonic std::pmr arena is called after delete_object ended its life.
// KIND: use-after-destroy
// FLAGS: -std=c++20
#include <cstdio>
#include <memory_resource>

struct PathRequest {
  virtual ~PathRequest() {}
  virtual int cost() const { return 0; }
};

struct GroundPath : PathRequest {
  int steps = 14;
  int cost() const override { return steps * 10; }
};

int main() {
  static char tickMemory[4096];
  std::pmr::monotonic_buffer_resource arena(tickMemory, sizeof tickMemory);
  std::pmr::polymorphic_allocator<> allocator(&arena);

  GroundPath *request = allocator.new_object<GroundPath>();
  PathRequest *volatile cheapest = request;
  allocator.delete_object(request);      // CAUSE
  std::printf("%d\n", cheapest->cost()); // FAULT
}
