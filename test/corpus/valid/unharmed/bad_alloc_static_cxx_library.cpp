// KIND: none
// FLAGS: -static-libstdc++
// A weak reference pulls no member out of an archive, so std::__throw_bad_alloc is absent.
#include <new>
extern "C" int puts(const char *);
int main(int c, char **) {
  try {
    char *volatile p = new char[(1ul << 46) + c];
  } catch (std::bad_alloc &) {
    puts("caught");
  }
}
