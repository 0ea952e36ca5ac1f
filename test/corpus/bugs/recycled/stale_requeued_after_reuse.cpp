// A stale pointer moves from one queue to another after its slot was reused, and that queue then grows.
// KIND: use-after-destroy
// FLAGS: -fvptrsan-check=recycled
#include <cstddef>
#include <cstdio>
#include <deque>
#include <vector>

struct Job {
  alignas(16) static inline unsigned char slot[64];
  static void *operator new(std::size_t) { return slot; }
  static void operator delete(void *) {}
  long runs = 0;
};

int main() {
  std::deque<Job *> waiting;
  std::vector<Job *> ready;
  Job *job = new Job;
  waiting.push_back(job);
  delete job; // CAUSE
  Job *next = new Job;
  ready.push_back(waiting.front());
  ready.resize(100);
  ++ready[0]->runs; // FAULT
  std::printf("%ld\n", next->runs);
}
