// Threads swap objects through atomic mailboxes and delete what other threads, some now gone, allocated.
// KIND: none
// FLAGS: -pthread
#include <atomic>
#include <pthread.h>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : __builtin_abort())

static std::atomic<long> balance;

struct Letter {
  virtual ~Letter() = default;
  virtual int words() const = 0;
};

template <int N> struct Page : Letter {
  char text[N];
  Page() { text[N - 1] = 1, balance += N; }
  int words() const override { return N * text[N - 1]; }
};

static std::atomic<Letter *> mailboxes[16];

static void consume(Letter *letter) {
  if (letter) balance -= letter->words();
  delete letter;
}

static void *post(void *) {
  for (unsigned i = 0; i < 40000; ++i) {
    Letter *letter;
    if (i % 100 == 0)
      letter = new Page<70000>;
    else if (i % 2)
      letter = new Page<8>;
    else
      letter = new Page<200>;
    consume(mailboxes[i * 7 % 16].exchange(letter));
  }
  return nullptr;
}

int main() {
  for (int wave = 0; wave < 2; ++wave) {
    pthread_t threads[4];
    for (pthread_t &thread : threads) CHECK(pthread_create(&thread, nullptr, post, nullptr) == 0);
    for (pthread_t thread : threads) pthread_join(thread, nullptr);
  }
  for (auto &mailbox : mailboxes) consume(mailbox);
  CHECK(balance == 0);
}
