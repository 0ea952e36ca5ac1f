// A wolf hunts a player who logs out. The pool gives the slot to the next player who logs in, and
// the wolf attacks that one instead. Nothing crashes. Build this with -fvptrsan-check=recycled.
#include <cstdio>
#include <new>
#include <vector>

struct Player {
  int id;
  int health = 100;
};

class Players {
public:
  Player *log_in(int id) {
    void *slot = slots[used];
    if (spare.empty()) {
      used++;
    } else {
      slot = spare.back();
      spare.pop_back();
    }
    return new (slot) Player{id};
  }

  void log_out(Player *player) {
    player->~Player();
    spare.push_back(player);
  }

private:
  alignas(Player) char slots[8][sizeof(Player)] = {};
  int used = 0;
  std::vector<void *> spare;
};

int main() {
  Players players;
  Player *wolfs_target = players.log_in(1);
  players.log_out(wolfs_target);
  const Player *newcomer = players.log_in(2);
  wolfs_target->health -= 30;
  std::printf("player %d has health %d\n", newcomer->id, newcomer->health);
}
