// A game server that dies inside free() whenever a player logs out. Nothing is wrong with that
// code: one file was compiled against another definition of Player, and a call of its went astray.
#include "config.h"

#include "player.h"

int main() {
  auto *player = new Player;
  greet(*player);
  delete player;
}
