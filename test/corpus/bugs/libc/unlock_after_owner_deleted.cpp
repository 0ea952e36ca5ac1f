// The last user deletes a channel while its guard still holds the channel's mutex.
// KIND: heap-use-after-free
#include <cstdio>
#include <mutex>

struct Channel {
  std::mutex lock;
  int users = 2;
};

__attribute__((noinline)) bool leave(Channel *channel) {
  std::lock_guard<std::mutex> guard(channel->lock);
  bool last = --channel->users == 0;
  if (last)
    delete channel; // CAUSE
  return last;      // FAULT
} // FAULT

int main() {
  auto *channel = new Channel;
  std::printf("%d\n", leave(channel));
  std::printf("%d\n", leave(channel));
}
