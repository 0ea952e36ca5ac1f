// A C++11 hierarchy built without RTTI or exceptions, with hand-made casts and a final class.
// KIND: none
// FLAGS: -std=c++11 -fno-rtti -fno-exceptions -fvisibility=hidden -fvisibility-inlines-hidden
#include <memory>

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : __builtin_abort())
template <class T> [[gnu::noinline]] T *opaque(T *p) {
  __asm__ volatile("" : "+r"(p) : : "memory"); // Hides p from the optimiser.
  return p;
}

struct Component {
  virtual ~Component() {}
  virtual void *query(int kind) { return kind == 0 ? this : nullptr; }
};

struct Listener {
  virtual int notify() = 0;

protected:
  ~Listener() {}
};

int Listener::notify() { return 1; }

template <class Self> struct Typed : virtual Component {
  void *query(int kind) override {
    return kind == Self::kind ? static_cast<Self *>(this) : Component::query(kind);
  }
};

struct Camera final : Listener, Typed<Camera> {
  enum {
    kind = 1
  };
  int notify() override { return Listener::notify() + 1; }
};

int main() {
  std::unique_ptr<Component> owner(opaque<Component>(new Camera));
  Camera *camera = static_cast<Camera *>(owner->query(Camera::kind));
  CHECK(camera->notify() == 2 && opaque<Listener>(camera)->notify() == 2);
  CHECK(owner->query(0) == owner.get() && owner->query(5) == nullptr);
  CHECK(dynamic_cast<void *>(opaque(owner.get())) == camera);
  std::shared_ptr<Listener> shared = std::make_shared<Camera>();
  CHECK(shared->notify() == 2);
}
