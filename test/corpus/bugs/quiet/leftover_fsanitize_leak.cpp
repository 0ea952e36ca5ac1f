// KIND: heap-use-after-free
// FLAGS: -fsanitize=leak
// A build that had "-fsanitize=address,leak" dropped only "address".
struct Session {
  int fd[4];
};
int main() {
  Session *volatile s = new Session;
  delete s;     // CAUSE
  s->fd[1] = 3; // FAULT
}
