// This header depends on config.h, but leaves it to each source file to include that first.
#pragma once

class Player {
public:
  virtual ~Player();
#ifdef WITH_REPLAYS
  virtual void keep_replay(char *recording); // The player will free this block.
#endif
  virtual void tell(const char *message);

private:
  int score = 0;
#ifdef WITH_REPLAYS
  char *replay = nullptr;
#endif
};

void greet(Player &player);
