// KIND: stack-buffer-overflow
// A worker thread runs past a 100 KB local of the thread that waits for it.
#include <thread>
int main() {
  int results[25000];
  volatile int count = 25001;
  std::thread([&] {
    for (int i = 0; i < count; i++)
      results[i] = i; // FAULT
  }).join();
  return results[5] != 5;
}
