// Two owners delete one connection. The second delete is stopped before any destructor runs.
#include <cstdio>

struct Connection {
  virtual ~Connection() = default;
  virtual bool send(const char *text) = 0;
};

struct TcpConnection : Connection {
  bool send(const char *text) override { return !peer_left && std::puts(text) >= 0; }
  bool peer_left = true;
};

void say_goodbye(Connection *connection) {
  if (!connection->send("Goodbye"))
    delete connection; // The caller is never told.
}

void end_session(Connection *connection) {
  say_goodbye(connection);
  delete connection;
}

int main() { end_session(new TcpConnection); }
