// An overflow from the member before it leaves a pointer to a table of functions in a live object's vptr.
// KIND: vptr-corrupted
#include <cstdio>

struct Greeter {
  virtual void greet() { std::puts("hello"); }
};
struct Guest {
  char name[8];
  Greeter greeter;
};

static void shut_down() { std::puts("shutting down"); }
static void (*const commands[])() = {shut_down, shut_down, shut_down};

[[gnu::noinline]] void copy(char *to, const char *from, int size) {
  for (int i = 0; i < size; i++)
    to[i] = from[i]; // CAUSE
}

int main(int argc, char **) {
  struct {
    char name[8];
    const void *command;
  } packet = {"visitor", commands + 2};
  Guest *guest = new Guest;
  copy(guest->name, reinterpret_cast<char *>(&packet), 15 + argc);
  Greeter *volatile greeter = &guest->greeter;
  greeter->greet(); // FAULT
  delete guest;
}
