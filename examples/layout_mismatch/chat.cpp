// The bug: this file does not include config.h. Its tell() has the slot that every other file gives
// to keep_replay(), so the player takes the greeting for a block to free.
#include "player.h"

void greet(Player &player) { player.tell("Welcome back!"); }
