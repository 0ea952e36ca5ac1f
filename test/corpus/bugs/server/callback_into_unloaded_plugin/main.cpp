// KIND: use-after-destroy|SEGV
// A callback outlives the plugin that holds its code.
#include <dlfcn.h>
int main() {
  void *h = dlopen("./plugin.so", RTLD_NOW);
  auto on_tick = (void (*)())dlsym(h, "on_tick");
  dlclose(h); // CAUSE
  on_tick();  // FAULT
}
