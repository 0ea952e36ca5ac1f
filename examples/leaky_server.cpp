// A server that never exits. It forgets one session in ten, and keeps every chat line for ever.
// With an argument, it stops after that many requests, at a failed assertion.
#include <cassert>
#include <cstdlib>
#include <memory>
#include <unistd.h>
#include <vector>

struct Session {
  virtual ~Session() = default;
  char name[56] = "guest";
};

struct ChatLine {
  virtual ~ChatLine() = default;
  char text[120] = "hello";
};

std::vector<std::unique_ptr<ChatLine>> history;
Session *last_session;

void handle(long request) {
  last_session = new Session;
  history.push_back(std::make_unique<ChatLine>());
  if (request % 10 == 9)
    return;
  delete last_session;
}

int main(int argc, char **argv) {
  const long limit = argc > 1 ? strtol(argv[1], nullptr, 10) : -1;
  for (long request = 0;; request++) {
    handle(request);
    assert(request != limit);
    usleep(10000);
  }
}
