// The checks must not make the compiler reject, or warn about, what it otherwise accepts.
// RUN: %plain_cxx -std=c++20 -O2 -Werror -fconstexpr-steps=30000 %s -o %t && %t
// RUN: %vptrsan_cxx -std=c++20 -O2 -Werror -fconstexpr-steps=30000 %s -o %t && %t
// RUN: %vptrsan_cxx -std=c++20 -O2 -Werror -emit-ast %s -o %t.ast && %vptrsan_cxx -O2 %t.ast -o %t && %t
struct Signal {
  float left[256], right[256];
  int count;
};

__attribute__((noinline)) void mix(Signal &signal, int count) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < count; i++)
    signal.left[i] += signal.right[i];
}

// This takes most of the steps that the command line allows.
constexpr int many_steps() {
  int terms[4] = {0, 1, 0, 0};
  for (int i = 0; i < 28000; i++)
    terms[i & 2] += terms[i % 2] - terms[i & 2] + terms[3 | (i & 1)];
  return terms[1];
}
static_assert(many_steps() == 1);

struct Flags {
  constexpr ~Flags() {} // NOLINT(modernize-use-equals-default)
  unsigned is_on : 1;
};
union Either {
  constexpr ~Either() {}
  int number;
  Flags flags;
};
constexpr unsigned switched() {
  Either either{};
  either.flags.is_on = 1;
  return either.flags.is_on;
}
static_assert(switched() == 1);

static const int widths[4] = {8, 16, 32, 64};
__attribute__((always_inline)) static inline bool is_known(int kind) { return __builtin_constant_p(widths[kind]); }

int main(int argc, char **) {
  Signal signal{};
  mix(signal, argc);
  const auto room = __builtin_dynamic_object_size(&signal.right[argc], 0);
  return !is_known(1) || room != 256 * sizeof(float);
}
