// KIND: none
// One thread loads and unloads a plugin that nobody uses. Another builds the program's own classes for the first time.
// A race, so it is tried in 300 fresh processes.
#include "base.h"
#include <atomic>
#include <dlfcn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
static std::atomic<int> loads;
int main() {
  for (int i = 0; i < 300; i++) {
    if (!fork()) {
      std::thread([] { for (;;) { void *plugin = dlopen("./plugin.so", RTLD_NOW); loads++; usleep(200); dlclose(plugin); usleep(50); } }).detach();
      while (!loads) usleep(20);
      _exit(use_all(std::make_integer_sequence<int, 600>()) != 1);
    }
    int status;
    wait(&status);
    if (status) return 1;
  }
}
