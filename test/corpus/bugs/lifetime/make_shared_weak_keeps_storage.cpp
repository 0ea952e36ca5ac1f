// A raw pointer outlives the last shared_ptr, while a weak_ptr keeps the storage allocated.
// KIND: use-after-destroy
#include <cstdio>
#include <memory>

struct Connection {
  virtual ~Connection() {}
  virtual int send(int) { return 0; }
};

struct ClientConnection : Connection {
  int queued = 0;
  int send(int bytes) override { return queued += bytes; }
};

int main() {
  auto owner = std::make_shared<ClientConnection>();
  std::weak_ptr<Connection> idleWatcher = owner;
  Connection *volatile partyMember = owner.get();
  std::printf("%d\n", partyMember->send(16));
  owner.reset();                              // CAUSE
  std::printf("%d\n", partyMember->send(32)); // FAULT
  return idleWatcher.expired() ? 0 : 1;
}
