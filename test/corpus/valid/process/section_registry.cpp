// Separate globals, some polymorphic, are gathered in linker sections and walked as arrays.
// KIND: none
#include <cstring>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : __builtin_abort())
template <class T> [[gnu::noinline]] T *opaque(T *p) {
  __asm__ volatile("" : "+r"(p) : : "memory"); // Hides p from the optimiser.
  return p;
}

struct Test {
  int number;
  constexpr Test(int number) : number(number) {}
  virtual int run() const { return number; }
};

struct Option {
  const char *name;
  int value;
};

#define IN(name) [[gnu::section(name), gnu::used, gnu::aligned(8)]]
IN("corpus_tests")
static Test first(1);
IN("corpus_tests")
static Test second(20);
IN("corpus_tests")
static Test third(*opaque(&second.number) * 15);
IN("corpus_options")
static const Option width = {"width", 640};
IN("corpus_options")
static const Option height = {"height", 480};

extern Test __start_corpus_tests[], __stop_corpus_tests[];
extern const Option __start_corpus_options[], __stop_corpus_options[];

int main() {
  int total = 0;
  for (Test *test = __start_corpus_tests; test != __stop_corpus_tests; ++test)
    total += opaque(test)->run();
  CHECK(total == 321 && __stop_corpus_options - __start_corpus_options == 2);
  for (const Option *option = __start_corpus_options; option != __stop_corpus_options; ++option)
    total += opaque(option)->value + std::strlen(option->name);
  CHECK(total == 321 + 640 + 480 + 11);
}
