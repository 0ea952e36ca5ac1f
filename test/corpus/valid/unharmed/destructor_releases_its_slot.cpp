// KIND: none
// The last thing that a task's destructor does is to give its slot back. Another thread builds the next task there.
#include <atomic>
#include <new>
#include <thread>
static std::atomic<int> stage;
struct Task {
  virtual int run() { return 0; }
  virtual ~Task() {
    stage = 1;
    while (stage == 1) std::this_thread::yield(); /* Stands for being preempted here. */
  }
};
alignas(Task) static char slot[sizeof(Task)];
int main() {
  Task *first = new (slot) Task;
  std::thread worker([=] { first->~Task(); });
  while (stage != 1) std::this_thread::yield();
  Task *volatile second = new (slot) Task;
  stage = 2;
  worker.join();
  return second->run();
}
