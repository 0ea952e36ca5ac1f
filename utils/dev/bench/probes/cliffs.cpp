// usage: cliffs KIND COUNT
// Each kind repeats one pattern whose cost could grow out of proportion under a checker.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <memory>
#include <pthread.h>
#include <string>
#include <sys/mman.h>
#include <vector>

namespace {

struct Node {
  virtual ~Node() = default;
  virtual long value() { return 1; }
};

struct Entity : Node {
  long value() override { return health; }
  long health = 1;
  std::array<long, 4> position{};
};

template <int N> struct Level : Level<N - 1> {
  virtual long own(Level * /*self*/) { return N; }
};
template <> struct Level<0> {
  virtual long own(Level * /*self*/) { return 0; }
};

volatile long sink;

template <class T> [[gnu::noinline]] T *hide(T *pointer) {
  T *volatile hidden = pointer;
  return hidden;
}

// Makes `count` calls through a tree with two call sites, each with a polymorphic local.
[[gnu::noinline]] void recursion(long count) {
  Node local;
  sink = hide(&local)->value();
  if (count < 2)
    return;
  recursion(count / 2);
  recursion(count - 1 - count / 2);
}

void levels(long count) {
  Level<13> object;
  for (long i = 0; i < count; i++)
    sink = hide(&object)->own(&object) + hide<Level<0>>(&object)->own(&object);
}

void values(long count) {
  std::vector<Node> nodes;
  for (long i = 0; i < count; i++)
    nodes.emplace_back(); // NOLINT(performance-inefficient-vector-operation): growth is measured.
}

constexpr long SLOTS = 1000;
using Slots = std::array<std::array<long, 8>, SLOTS>;

void churn(long count) {
  const auto pool = std::make_unique<Slots>();
  std::array<Node *, SLOTS> nodes{};
  for (long round = 0; round < count / SLOTS; round++) {
    for (long i = 0; i < SLOTS; i++)
      nodes[i] = hide(new (&(*pool)[i]) Entity);
    for (Node *node : nodes) {
      sink = node->value();
      node->~Node();
    }
  }
}

void snapshots(long count) {
  const auto pool = std::make_unique<Slots>(), saved = std::make_unique<Slots>();
  std::array<Node *, SLOTS> nodes{};
  for (long i = 0; i < SLOTS; i++)
    nodes[i] = hide(new (&(*pool)[i]) Entity);
  for (long round = 0; round < count / SLOTS; round++) {
    std::memcpy(hide(saved.get()), pool.get(), sizeof *pool);
    std::memcpy(pool.get(), hide(saved.get()), sizeof *pool);
    for (Node *node : nodes)
      sink = node->value();
  }
}

pthread_barrier_t barrier;

void *serve(void * /*unused*/) {
  std::string text;
  while (text.size() < 1000)
    text += "a line of a request\n";
  sink = static_cast<long>(hide(&text)->size());
  pthread_barrier_wait(&barrier);
  return nullptr;
}

void threads(long count) {
  std::vector<pthread_t> all(count);
  pthread_barrier_init(&barrier, nullptr, count);
  for (pthread_t &thread : all)
    if (pthread_create(&thread, nullptr, serve, nullptr))
      std::abort();
  for (const pthread_t thread : all)
    pthread_join(thread, nullptr);
}

// The leak check at exit has to pass over this many gigabytes.
void reservation(long count) {
  void *pages = mmap(nullptr, count << 30, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    std::abort();
  *static_cast<char *>(pages) = 1;
}

// classes.so builds an object of each of its classes when it is loaded, and so does plugin.so.
void loads(long count) {
  if (!dlopen("./classes.so", RTLD_NOW))
    std::abort();
  for (long i = 0; i < count; i++)
    if (void *plugin = dlopen("./plugin.so", RTLD_NOW); !plugin || dlclose(plugin))
      std::abort();
}

} // namespace

int main(int argc, char **argv) {
  const std::map<std::string, void (*)(long)> kinds = {
      {"recursion", recursion},     {"levels", levels},
      {"values", values},           {"churn", churn},
      {"snapshots", snapshots},     {"threads", threads},
      {"reservation", reservation}, {"loads", loads}};
  if (argc != 3 || !kinds.count(argv[1])) {
    std::fputs("usage: cliffs KIND COUNT\n", stderr);
    return 2;
  }
  kinds.at(argv[1])(std::stol(argv[2]));
}
