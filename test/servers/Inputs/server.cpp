// A threaded server on a Unix socket. Each request is one letter, and each answer is one line.
// Its threads sleep in the calls that a signal would end early, and it counts every call that fails.
#include <atomic>
#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <new>
#include <poll.h>
#include <string>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

struct Session {
  virtual ~Session() = default;
  long id = 0;
};
struct Bullet {
  virtual ~Bullet() = default;
  long speed = 1;
};

std::atomic<long> failures, requests, signals;
std::vector<Session *> sessions;
std::vector<void *> blocks;
alignas(Bullet) char pool[8][sizeof(Bullet)];
Session *closed;
void *plugin;
void (*callback)();

static void check(bool succeeded) {
  if (!succeeded) {
    perror("server");
    failures++;
  }
}

static void open_session() { sessions.push_back(new Session); }

static void lose_session() { new Session; }

static void close_session() {
  closed = sessions.back();
  sessions.pop_back();
  delete closed;
}

static void load_plugin() {
  plugin = dlopen("./plugin.so", RTLD_NOW);
  callback = reinterpret_cast<void (*)()>(dlsym(plugin, "on_tick"));
  callback();
}

static void unload_plugin() { dlclose(plugin); }

static void serve(char request) {
  if (request == 'o')
    open_session();
  else if (request == 'l')
    std::thread(lose_session).join();
  else if (request == 'c')
    close_session();
  else if (request == 'b')
    for (char *slot : {pool[0], pool[1], pool[2]})
      new (slot) Bullet;
  else if (request == 'm')
    while (blocks.size() < 1000000)
      blocks.push_back(malloc(32));
  else if (request == 'p')
    load_plugin();
  else if (request == 'u')
    unload_plugin();
  else if (request == 't')
    callback();
  else if (request == 'a')
    assert(sessions.empty());
  else if (request == 'w')
    check(waitpid(-1, nullptr, WNOHANG) == -1);
  else
    check(std::string(100 + (requests % 3000), 'x').size() >= 100);
}

static void talk(int client) {
  const int waiter = epoll_create1(0);
  epoll_event event = {EPOLLIN, {}};
  epoll_ctl(waiter, EPOLL_CTL_ADD, client, &event);
  for (char request; check(epoll_wait(waiter, &event, 1, 100000) == 1), read(client, &request, 1) == 1;) {
    serve(request);
    check(dprintf(client, "%ld %ld %ld\n", ++requests, failures.load(), signals.load()) > 0);
  }
}

static void tick() {
  for (const timespec pause = {0, 300000};;) {
    check(nanosleep(&pause, nullptr) == 0);
    check(poll(nullptr, 0, 1) == 0);
  }
}

int main() {
  for (const int number : {SIGCHLD, SIGUSR1, SIGUSR2, SIGURG, SIGRTMIN, SIGRTMAX})
    signal(number, [](int) { signals++; });
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  const sockaddr_un address = {AF_UNIX, "socket"};
  unlink(address.sun_path);
  if (bind(listener, reinterpret_cast<const sockaddr *>(&address), sizeof address) || listen(listener, 16))
    return 2;
  puts("ready");
  fflush(stdout);
  std::thread(tick).detach();
  for (pollfd ready = {listener, POLLIN, 0};;) {
    check(poll(&ready, 1, -1) == 1);
    std::thread(talk, accept(listener, nullptr, nullptr)).detach();
  }
}
