#include "config.h"

#include "player.h"
#include <cstdio>
#include <cstdlib>

// Without the sanitizer the server dies here, so this is the code that gets the blame.
Player::~Player() { std::free(replay); }

void Player::keep_replay(char *recording) {
  std::free(replay);
  replay = recording;
}

void Player::tell(const char *message) { std::printf("[%d points] %s\n", score, message); }
