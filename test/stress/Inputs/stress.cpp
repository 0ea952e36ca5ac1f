// usage: stress PLUGIN ROUNDS
//
// A correct program that does everything at once. In each round, new threads allocate, build
// objects, trade them, fork, load PLUGIN and interrupt each other with a handler that allocates.
// After each round it prints what memory is in use. It aborts if any data is damaged or, in a run
// of SOAK_ROUNDS or more, if memory grows by over a fifth in the second half.
#include "shape.h"
#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fstream>
#include <memory>
#include <optional>
#include <random>
#include <sanitizer/allocator_interface.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

extern "C" size_t __vptrsan_core_depot_bytes();

namespace {

constexpr unsigned THREADS = 8, STEPS = 1000, PATIENCE_S = 100, SOAK_ROUNDS = 200;
constexpr size_t MAX_RESIDENT = size_t{2} << 30;

using Random = std::minstd_rand;

void require(bool condition, const char *what) {
  if (condition) return;
  std::fprintf(stderr, "stress: failed: %s\n", what);
  std::abort();
}

// Each byte of a block from malloc holds the low byte of its size.
class Block {
public:
  Block(size_t size, unsigned way) : size(size) {
    data = static_cast<char *>(way == 0   ? std::calloc(size, 1)
                               : way == 1 ? std::aligned_alloc(256, (size + 255) / 256 * 256)
                                          : std::malloc(size));
    require(data && (way != 0 || holds(size, 0)), "allocation");
    std::memset(data, static_cast<char>(size), size);
  }
  Block(const Block &) = delete;
  ~Block() {
    require(holds(size, size), "a block keeps its contents");
    std::free(data);
  }

  void resize(size_t wanted) {
    data = static_cast<char *>(std::realloc(data, wanted));
    require(data && holds(std::min(size, wanted), size), "realloc keeps the contents");
    size = wanted;
    std::memset(data, static_cast<char>(size), size);
  }

private:
  bool holds(size_t count, size_t byte) const {
    return data[0] == static_cast<char>(byte) && std::memcmp(data, data + 1, count - 1) == 0;
  }

  char *data;
  size_t size;
};

size_t random_size(Random &random) {
  const unsigned draw = random() % 400;
  const unsigned bits = draw == 0 ? 19 + random() % 3 : draw < 12 ? 14 + random() % 5
                                                                  : 4 + random() % 10;
  return 1 + random() % (size_t{1} << bits);
}

struct Plain : virtual Shape {
  explicit Plain(unsigned number) : number(number) {}
  unsigned value() const override { return number; }
  unsigned number;
};

struct Owner : virtual Shape {
  explicit Owner(Random &random) : block(random_size(random), random() % 4) {}
  Block block;
};

struct Diamond : Owner, Plain {
  Diamond(unsigned number, Random &random) : Owner(random), Plain(number) {}
};

// The object in each place has the place's number for its value. Any thread may delete it.
std::array<std::atomic<Shape *>, 256> market;
std::atomic<unsigned> signals, forks, loads;

void trade(Random &random) {
  const unsigned place = random() % market.size();
  Shape *mine = random() % 4 ? static_cast<Shape *>(new Diamond(place, random)) : new Plain(place);
  const std::unique_ptr<Shape> theirs(market[place].exchange(mine));
  require(!theirs || theirs->value() == place, "an object keeps its value");
  if (auto *owner = dynamic_cast<Owner *>(theirs.get()); owner && random() % 4 == 0)
    owner->block.resize(random_size(random));
}

[[gnu::noinline]] void use_locals(unsigned depth, const Shape &outer) {
  std::optional<Plain> local(outer.value() + 1);
  local.emplace(local->value() + 1);
  if (depth == 0) throw Plain(local->value());
  use_locals(depth - 1, *local);
}

void throw_through_locals(unsigned depth) {
  try {
    use_locals(depth, Plain(0));
  } catch (const Shape &thrown) {
    require(thrown.value() == 2 * depth + 2, "locals keep their values");
  }
}

void on_signal(int) {
  const int saved = errno;
  const unsigned count = ++signals;
  const Block block(count % 64 ? 1 + count % 3000 : 300000, count % 3);
  Shape *volatile shape = new Plain(count);
  require(shape->value() == count, "a handler's object keeps its value");
  delete shape;
  errno = saved;
}

void fork_and_trade(Random &random) {
  const pid_t child = fork();
  require(child >= 0, "fork");
  if (child == 0) {
    alarm(PATIENCE_S);
    for (unsigned step = 0; step < 100; step++) trade(random);
    _exit(0);
  }
  int status = 0;
  require(waitpid(child, &status, 0) == child && status == 0, "the child succeeds");
  forks++;
}

void load_and_unload(const char *path, unsigned value) {
  void *library = dlopen(path, RTLD_NOW);
  require(library, "dlopen");
  const auto make = reinterpret_cast<decltype(&make_shape)>(dlsym(library, "make_shape"));
  require(std::unique_ptr<Shape>(make(value))->value() == value, "the plugin's object works");
  require(dlclose(library) == 0, "dlclose");
  loads++;
}

void work(unsigned seed, const char *plugin) {
  Random random(seed);
  thread_local const Block until_exit(100, 0);
  for (unsigned step = 0; step < STEPS; step++) {
    trade(random);
    if (step % 100 == 0) throw_through_locals(random() % 8);
    if (step % 250 == 0) load_and_unload(plugin, step);
    if (step == STEPS / 2 && seed % 4 == 0) fork_and_trade(random);
    if (step % 500 == 0) std::thread([&] { trade(random); }).join();
  }
}

// The profiling timer's signal lands wherever a thread is busy, malloc included.
void set_timer(long microseconds) {
  const itimerval timer = {{0, microseconds}, {0, microseconds}};
  require(setitimer(ITIMER_PROF, &timer, nullptr) == 0, "setitimer");
}

// Returns the resident pages.
size_t print_memory(unsigned round) {
  size_t mapped = 0, resident = 0, mappings = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) mappings++;
  std::printf("%u %zu %zu %zu %zu %zu\n", round, resident * getpagesize() / 1024,
              __sanitizer_get_heap_size() / 1024, __sanitizer_get_free_bytes() / 1024,
              __vptrsan_core_depot_bytes() / 1024, mappings);
  std::fflush(stdout);
  require(resident * getpagesize() < MAX_RESIDENT, "memory stays bounded");
  return resident;
}

} // namespace

int main(int argc, char **argv) {
  require(argc == 3, "usage: stress PLUGIN ROUNDS");
  const unsigned rounds = std::stoul(argv[2]);
  std::signal(SIGPROF, on_signal);
  set_timer(1000);
  std::puts("round resident_kb heap_kb quarantine_kb depot_kb mappings");
  size_t halfway = 0, resident = 0;
  for (unsigned round = 1; round <= rounds; round++) {
    alarm(PATIENCE_S);
    std::array<std::thread, THREADS> threads;
    for (unsigned i = 0; i < THREADS; i++) threads[i] = std::thread(work, round * THREADS + i, argv[1]);
    for (std::thread &thread : threads) thread.join();
    resident = print_memory(round);
    if (round == rounds / 2) halfway = resident;
  }
  set_timer(0);
  require(rounds < SOAK_ROUNDS || resident <= halfway + halfway / 5, "memory levels off");
  for (std::atomic<Shape *> &place : market) delete place.load();
  std::fprintf(stderr, "stress: %u signals, %u forks, %u loads\n", signals.load(), forks.load(), loads.load());
}
