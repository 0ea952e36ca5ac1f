// A game server that dies inside free() whenever a player logs out. Nothing is wrong with that
// code: one file was compiled against another definition of Player, and so calls the wrong
// function.
#include "config.h"

#include "player.h"

int main() {
  auto *player = new Player;
  greet(*player);
  delete player;
}
