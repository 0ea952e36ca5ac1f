// A pointer to one alternative of a std::variant is called after another took its place.
// KIND: use-after-destroy|type-confusion
#include <cstdio>
#include <variant>

struct Lobby {
  int ready = 4;
  virtual ~Lobby() {}
  virtual int readyPlayers() const { return ready; }
};

struct Battle {
  int seconds = 600;
  virtual ~Battle() {}
  virtual int secondsLeft() const { return seconds; }
};

int main() {
  std::variant<Lobby, Battle> phase;
  Lobby *volatile lobby = &std::get<Lobby>(phase);
  if (lobby->readyPlayers() == 4)
    phase.emplace<Battle>();                                       // CAUSE
  std::printf("started with %d players\n", lobby->readyPlayers()); // FAULT
}
