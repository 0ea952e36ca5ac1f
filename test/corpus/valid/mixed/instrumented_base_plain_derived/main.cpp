// A plain derived constructor overwrites the vptrs that instrumented base constructors just set.
// KIND: none
#include "actor.h"

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : __builtin_abort())
template <class T> [[gnu::noinline]] T *opaque(T *p) {
  __asm__ volatile("" : "+r"(p) : : "memory"); // Hides p from the optimiser.
  return p;
}

Actor::Actor() { CHECK(opaque(this)->rank() == 1); }
Actor::~Actor() { CHECK(opaque(this)->rank() == 1); }
int Actor::rank() const { return 1; }
int Actor::report() const { return speed() * rank(); }

Audible::Audible() = default;
Audible::~Audible() = default;
int Audible::volume() const { return 0; }

int main() {
  for (int i = 0; i < 3; ++i) {
    Actor *wolf = plain_make_wolf();
    CHECK(wolf->report() == 18);
    Audible *audible = dynamic_cast<Audible *>(wolf);
    CHECK(audible->volume() == 18);
    if (i % 2)
      delete wolf;
    else
      delete audible;
  }
}
