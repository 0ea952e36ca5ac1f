// KIND: heap-use-after-free
// FLAGS: -ljemalloc
// The server's link line names an allocator (Debian's libjemalloc-dev).
struct Session {
  int fd[4];
};
int main() {
  Session *volatile s = new Session;
  delete s;     // CAUSE
  s->fd[1] = 3; // FAULT
}
