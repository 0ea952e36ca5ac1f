// An index that is one too large stays inside the object, and changes the next member.
#include <memory>

struct Player {
  int id = 1;
  int inventory[8] = {};
  int gold = 0;
};

void give(Player &player, int slot, int item) { player.inventory[slot] = item; }

int main() {
  const auto player = std::make_unique<Player>();
  for (int slot = 1; slot <= 8; slot++)
    give(*player, slot, 100);
  return player->gold;
}
