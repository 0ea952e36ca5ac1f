// An entity is cast down to the wrong sibling class and then gets that sibling's virtual call.
// KIND: type-confusion
#include <cstdio>

struct Entity {
  virtual ~Entity() = default;
  virtual bool canTalk() const = 0;
};

struct Player : Entity {
  int guild = 12;
  bool canTalk() const override { return true; }
  virtual int guildId() const { return guild; }
};

struct Vendor : Entity {
  int stock = 99;
  bool canTalk() const override { return true; }
  virtual int remainingStock() const { return stock; }
};

int main() {
  Entity *volatile clicked = new Vendor;
  if (clicked->canTalk()) {
    auto *player = static_cast<Player *>(clicked); // FAULT
    std::printf("guild %d\n", player->guildId());  // FAULT
  }
  delete clicked;
}
