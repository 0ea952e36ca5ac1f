// An object made by a plugin is called after dlclose unmapped its vtable and code.
// KIND: use-after-destroy|vptr-corrupted
// FLAGS: -ldl
#include "game_mode.h"
#include <cstdio>
#include <dlfcn.h>

int main() {
  void *plugin = dlopen("./plugin_arena.so", RTLD_NOW);
  if (!plugin)
    return 2;
  auto create = reinterpret_cast<GameMode *(*)()>(dlsym(plugin, "createMode"));
  GameMode *mode = create();
  std::printf("%d\n", mode->maxPlayers());
  dlclose(plugin);                         // CAUSE
  std::printf("%d\n", mode->maxPlayers()); // FAULT
}
