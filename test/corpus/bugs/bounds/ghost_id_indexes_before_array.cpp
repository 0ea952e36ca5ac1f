// A replay ghost has the id -2, which indexes before a member array, into an earlier member.
// KIND: intra-object-overflow
#include <cstdio>
#include <memory>

struct ClientData {
  char name[16];
  int team, skin;
  bool afk;
};

class GameClient {
public:
  virtual ~GameClient() {}
  int snapshot[64] = {};
  ClientData clients[64] = {};
  int localId = 0;
};

__attribute__((noinline)) int skinFor(const GameClient &game, int clientId) {
  return game.clients[clientId].skin; // FAULT
}

int main() {
  auto game = std::make_unique<GameClient>();
  volatile int ghost = -2;
  std::printf("%d %d\n", skinFor(*game, 5), skinFor(*game, ghost));
}
