// Log rotation closes and reopens the file, but the flusher remembered the first FILE.
// KIND: heap-use-after-free
#include <cstdio>
#include <string>

struct Flusher {
  FILE *out = nullptr;
  std::string queued;
  void queue(FILE *file, const char *line) {
    if (!out) out = file;
    queued += line;
  }
  __attribute__((noinline)) size_t drain() {
    size_t written = std::fwrite(queued.data(), 1, queued.size(), out); // FAULT
    queued.clear();
    return written;
  }
};

int main() {
  Flusher flusher;
  FILE *log = std::fopen("server.log", "a");
  flusher.queue(log, "started\n");
  std::printf("%zu\n", flusher.drain());
  FILE *fresh = std::fopen("server.1.log", "a");
  std::fclose(log); // CAUSE
  log = fresh;
  flusher.queue(log, "rotated\n");
  std::printf("%zu\n", flusher.drain());
  std::fclose(log);
}
