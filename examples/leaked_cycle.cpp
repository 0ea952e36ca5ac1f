// A guild and its members own each other, so none of them is ever destroyed.
#include <memory>
#include <vector>

struct Entity {
  virtual ~Entity() = default;
};

struct Guild : Entity {
  std::vector<std::shared_ptr<Entity>> members;
};

struct Player : Entity {
  std::shared_ptr<Guild> guild; // A weak_ptr would break the cycle.
};

void play_match() {
  const auto guild = std::make_shared<Guild>();
  for (int i = 0; i < 4; i++) {
    const auto player = std::make_shared<Player>();
    player->guild = guild;
    guild->members.push_back(player);
  }
}

int main() {
  for (int i = 0; i < 100; i++)
    play_match();
}
